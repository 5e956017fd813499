//go:build openstack

package openstack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/disk/disktest"
	"github.com/slipway-k8s/slipway/internal/image/imagetest"
	"github.com/slipway-k8s/slipway/internal/site"
)

func (l lab) imports(t *testing.T) {
	at := &v1.SiteSpec{OpenStack: &v1.OpenStackSite{AuthURL: l.AuthURL}}
	as := func(user string) imagetest.Cloud {
		secret, _ := l.logIn(t, user)
		return imagetest.Cloud{Provider: provider, Site: at, Login: secret.Login()}
	}
	bob, file := l.As(t, "bob"), disktest.Qcow2(t, imagetest.Version)
	everything := func() (names []string) {
		for _, image := range bob.List("image", "v2/images?limit=100", "images") {
			names = append(names, image["name"].(string))
		}
		return names
	}
	_, err := as("rita").Import(t, file, "")
	require.ErrorContains(t, err, "lacks member")

	// A namesake is not the import's to delete.
	bob.Upload(site.StagingName(imagetest.Sum(imagetest.Read(t, file))), nil)
	as("bob").Conform(t, file, everything)

	result, err := as("bob").Import(t, disktest.Raw(t, "1.33.9"), "plain")
	require.NoError(t, err)
	stored := bob.List("image", "v2/images?name="+result.Ref, "images")[0]
	require.Subset(t, stored, object{"status": "active", "disk_format": "raw", "visibility": "private", "kube_version": "v1.33.9", "os_distro": "ubuntu", "architecture": "x86_64"})
}
