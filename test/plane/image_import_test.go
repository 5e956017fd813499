//go:build linux

package plane

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/disk/disktest"
	"github.com/slipway-k8s/slipway/internal/image/imagetest"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/test/harness"
)

func importsByCommand(t *testing.T, p *harness.Plane, server *proxmoxtest.Server) {
	content := imagetest.Read(t, disktest.Qcow2(t, "1.33.9"))
	file, ref := p.Write(t, "node.img", string(content)), "ubuntu-kube-v1.33.9-"+imagetest.Sum(content)[:8]
	imports := func(code int, saying string, args ...string) string {
		t.Helper()
		result := p.Run(t, append([]string{"image", "import", "--work-dir", "work"}, args...)...)
		require.Equal(t, code, result.Code, result.Stderr)
		require.Contains(t, result.Stderr, saying)
		return result.Stdout
	}
	imports(2, "--sha256: the file's SHA-256 is required", "http://127.0.0.1:1/node.img")
	imports(2, "pvesm set local", file)
	server.Edit(proxmoxtest.AllowImports)
	imports(2, "holds kubelet 1.33.9, and is declared to hold 1.33.4", file, "--version", "1.33.4")
	assert.Contains(t, imports(0, "(verified), is imported. Add this document", file, "-f", "site.yaml"), "ref: "+ref)
	imports(0, "was already at the site, and is registered", file, "--sha256", strings.ToUpper(imagetest.Sum(content)))
	assert.Regexp(t, `1.33.9 +tag +ubuntu +VM 100 on pve1 +pve-\S+ +verified +-\n.* declared +-\n`, p.Must(t, "image", "list").Stdout)
	p.Must(t, "delete", "nodeimage/pve-"+ref, "--yes")
}

// importsOnDemand has clusters that get no further than their image, since the plane has no provider.
func importsOnDemand(t *testing.T, p *harness.Plane, server *proxmoxtest.Server) {
	content, admin := imagetest.Read(t, disktest.Qcow2(t, imagetest.Version)), p.Client(t)
	var downloads atomic.Int32
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if downloads.Add(1) == 1 {
			<-r.Context().Done()
		}
		_, _ = w.Write(content)
	}))
	defer origin.Close()
	defer origin.CloseClientConnections()
	declare := func(name, version string) string {
		return p.Write(t, name+".yaml", fmt.Sprintf("{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: %s}, spec: {site: pve, ref: %[1]s, version: %s, os: ubuntu, source: {url: %q, sha256: %q}}}",
			name, version, origin.URL+"/node.img", imagetest.Sum(content)))
	}
	start := func(name, version string) *v1.ManagedCluster {
		cluster := &v1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: v1.ManagedClusterSpec{Site: "pve", Version: version}}
		require.NoError(t, admin.Create(t.Context(), cluster))
		t.Cleanup(func() { p.Must(t, "delete", "managedcluster/"+name, "--yes") })
		return cluster
	}
	await := func(object client.Object, status *v1.Status, reason, saying string) {
		t.Helper()
		harness.Eventually(t, func(c *assert.CollectT) {
			require.NoError(c, admin.Get(t.Context(), client.ObjectKeyFromObject(object), object))
			ready := meta.FindStatusCondition(status.Conditions, v1.ConditionReady)
			require.NotNil(c, ready)
			assert.Equal(c, reason, ready.Reason, ready.Message)
			assert.Contains(c, ready.Message, saying)
		})
	}

	p.Must(t, "apply", "-f", declare("shared", imagetest.Version), "-f", declare("mislabelled", "1.34.1"))
	shared := &v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: "shared"}}
	await(shared, &shared.Status, v1.ReasonOnDemand, "")
	planned := p.Run(t, "plan", "-f", p.Write(t, "one.yaml", `{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: one}, spec: {site: pve, version: "1.34", `+harness.NoAddons+"}}"))
	require.Contains(t, planned.Stderr, `NodeImage "shared" will be imported from `+origin.URL)
	require.Contains(t, planned.Stderr, "refused for 1 error", "only for the provider")
	require.Zero(t, downloads.Load())

	one, two := start("one", "1.34"), start("two", "1.34")
	await(two, &two.Status.Status, v1.ReasonWaitingForImage, "(downloading)")
	assert.Contains(t, p.Run(t, "why", "one").Stdout, `waiting for the import of NodeImage "shared"`)
	harness.Eventually(t, func(c *assert.CollectT) { assert.EqualValues(c, 1, downloads.Load()) })
	assert.Contains(t, p.Must(t, "get", "nodeimages").Stdout, "downloading")
	// The download hangs, and the manager still answers.
	p.Must(t, "site", "check")
	for _, part := range p.Status(t).Parts {
		if part.Name == plane.PartControllers {
			require.NoError(t, syscall.Kill(part.PID, syscall.SIGKILL))
		}
	}
	await(shared, &shared.Status, v1.ReasonReady, "")
	assert.Equal(t, v1.ReasonVerified, meta.FindStatusCondition(shared.Status.Conditions, v1.ConditionImported).Reason)
	for _, cluster := range []*v1.ManagedCluster{one, two} {
		await(cluster, &cluster.Status.Status, v1.ReasonRefused, "no provider that serves ProxmoxCluster")
	}
	require.EqualValues(t, 2, downloads.Load(), "once before the restart, and once after")
	assert.NotContains(t, p.Must(t, "plan", "-f", "shared.yaml").Stderr, "will be imported")

	three := start("three", "1.34.1")
	await(three, &three.Status.Status, v1.ReasonImportFailed, "holds kubelet 1.34.7, and is declared to hold 1.34.1")
	var names []string
	server.Edit(func(c *proxmoxtest.Cloud) {
		for _, guest := range c.Guests {
			names = append(names, guest.Name)
		}
	})
	assert.Regexp(t, `-kube-\S+ shared$`, strings.Join(names, " "))
	left, err := os.ReadDir(p.Home.Imports())
	require.NoError(t, err)
	assert.Len(t, left, 1, "only the lock")
	p.Must(t, "delete", "nodeimage/shared", "nodeimage/mislabelled", "--yes")
}
