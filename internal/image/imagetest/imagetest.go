// Package imagetest has files to import, and the test that every site's store must pass.
package imagetest

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/disk/disktest"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/image"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Version is the kubelet of the images that the tests import.
const Version = "1.34.7"

// descriptor claims another Kubernetes than any disk holds.
const descriptor = `<Envelope xmlns="http://schemas.dmtf.org/ovf/envelope/1" xmlns:ovf="http://schemas.dmtf.org/ovf/envelope/1">
<References><File ovf:id="file" ovf:href="node.vmdk"/></References>
<DiskSection><Disk ovf:diskId="disk" ovf:fileRef="file" ovf:capacity="20" ovf:capacityAllocationUnits="byte * 2^30"/></DiskSection>
<NetworkSection><Network ovf:name="nic0"/></NetworkSection>
<VirtualSystem ovf:id="node">
<ProductSection><Version>kube-v1.20.1</Version><Property ovf:key="KUBERNETES_SEMVER" ovf:type="string" ovf:value="v1.20.1"/></ProductSection>
<VirtualHardwareSection><System><VirtualSystemType>vmx-15</VirtualSystemType></System>
<Item><InstanceID>1</InstanceID><ElementName>scsi</ElementName><ResourceType>6</ResourceType><ResourceSubType>VirtualSCSI</ResourceSubType></Item>
<Item><InstanceID>2</InstanceID><ElementName>disk</ElementName><ResourceType>17</ResourceType><Parent>1</Parent><AddressOnParent>0</AddressOnParent><HostResource>ovf:/disk/disk</HostResource></Item>
<Item><InstanceID>3</InstanceID><ElementName>nic</ElementName><ResourceType>10</ResourceType><ResourceSubType>VmxNet3</ResourceSubType><Connection>nic0</Connection></Item>
</VirtualHardwareSection></VirtualSystem></Envelope>`

// OVA returns one around a raw disk.
func OVA(t testing.TB, raw string) string {
	t.Helper()
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for i, content := range [][]byte{[]byte(descriptor), Read(t, disktest.Convert(t, raw, "vmdk", "-o", "subformat=streamOptimized"))} {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: []string{"node.ovf", "node.vmdk"}[i], Size: int64(len(content)), Mode: 0o644}))
		_, err := archive.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return Write(t, packed.Bytes())
}

// Read returns a file's content.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

// Write returns a file whose name says nothing of its format.
func Write(t testing.TB, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "node.img")
	require.NoError(t, os.WriteFile(path, content, 0o644))
	return path
}

// Sum is a SHA-256 in hexadecimal.
func Sum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Cloud is a site to import into.
type Cloud struct {
	Provider site.Provider
	Site     *v1.SiteSpec
	Login    site.Login
}

func (c Cloud) settings() *v1.SiteSpec {
	_, settings := site.Providers{c.Provider}.For(c.Site)
	return settings
}

func (c Cloud) open(ctx context.Context) (site.ImageStore, error) {
	return c.Provider.(site.ImageImporter).OpenImages(ctx, c.Login, c.settings())
}

// Import imports a file. Its error also has the findings that refuse it.
func (c Cloud) Import(t testing.TB, path, ref string) (image.Result, error) {
	t.Helper()
	return run(t.Context(), t, c.open, path, ref, func(string, int64, int64) {})
}

func run(ctx context.Context, t testing.TB, open image.Open, path, ref string, progress site.Progress) (image.Result, error) {
	var findings finding.List
	result, err := image.Import(ctx, &findings, open, image.Request{Path: path, Declared: v1.NodeImageSpec{Ref: ref}, WorkDir: t.TempDir()}, progress)
	for _, f := range findings.Errors() {
		err = errors.Join(err, errors.New(finding.Sentence(f)))
	}
	return result, err
}

// killed is the store of a process that gets no chance to clear up.
type killed struct{ site.ImageStore }

func (killed) Clear(context.Context, string) error { return nil }

// Conform takes a file of Version through an import's life. Everything lists all that the cloud holds, by name.
func (c Cloud) Conform(t *testing.T, path string, everything func() []string) {
	before := everything()
	interrupt := func(open image.Open) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := run(ctx, t, open, path, "", func(step string, done, _ int64) {
			if strings.HasPrefix(step, "uploading") && done > 0 {
				cancel()
			}
		})
		require.ErrorIs(t, err, context.Canceled)
	}
	listed := func() []site.FoundImage {
		found, err := c.Provider.(site.Cloud).Images(t.Context(), c.Login)
		require.NoError(t, err)
		return slices.DeleteFunc(found, func(image site.FoundImage) bool { return image.Version != Version })
	}
	interrupt(c.open)
	require.ElementsMatch(t, before, everything(), "an interrupted import clears up")
	interrupt(func(ctx context.Context) (site.ImageStore, error) {
		store, err := c.open(ctx)
		return killed{store}, err
	})
	require.Empty(t, listed(), "a killed import leaves nothing that looks usable")

	result, err := c.Import(t, path, "")
	require.NoError(t, err)
	sum := Sum(Read(t, path))
	require.Equal(t, image.Result{Ref: "ubuntu-kube-v" + Version + "-" + sum[:8], Origin: site.Origin{SHA256: sum, Version: Version, OS: "ubuntu", Arch: "amd64", Verified: true}}, result)
	require.ElementsMatch(t, append(before, result.Ref), everything())
	require.Len(t, listed(), 1)
	require.Equal(t, "ubuntu", listed()[0].OS)
	require.NotEqual(t, "name", listed()[0].Evidence, "it is marked by more than its name")

	var findings finding.List
	connection := c.Provider.Connect(c.Login)
	require.NoError(t, connection.Reach(t.Context()))
	connection.CheckImage(t.Context(), findings.About(v1.ObjectRef{}), c.settings(), spec.DefaultImage(v1.NodeImageSpec{Ref: result.Ref, Version: Version, OS: "ubuntu"}))
	require.Empty(t, findings)

	again, err := c.Import(t, path, "")
	require.NoError(t, err)
	result.Existed = true
	require.Equal(t, result, again)
	_, err = c.Import(t, Write(t, append(Read(t, path), 0)), result.Ref)
	require.ErrorContains(t, err, "was not imported from this file")
	require.ElementsMatch(t, append(before, result.Ref), everything())
}
