//go:build openstack

package openstack_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

func (l lab) facts(t *testing.T) {
	s := l.scene(t).withSite("interface: internal, network: private")
	revision := s.start().Revision
	addons := provider.Addons(revision)
	require.Subset(t, sitetest.Classes(addons.Disks), []string{"fast", "standard*"})
	require.Empty(t, addons.Shares.Types)
	require.Equal(t, l.As(t, "alice").Network("public"), revision.Facts.ExternalNetwork)
	require.Equal(t, l.AuthURL, revision.Facts.PublicURL)
	require.Equal(t, []string{l.As(t, "alice").List("network", "v2.0/subnets?name=private-subnet", "subnets")[0]["cidr"].(string)}, addons.NodeRanges)

	s.withCluster("revision: next").answering("/types", http.StatusForbidden, "{}").finds("volume types there are is not checked", "default volume type is not checked")
	require.Equal(t, revision.Facts, s.start().Revision.Facts, "a refresh that learns nothing takes no class away")
	l.scene(t).withCluster("addons: {storage: {enabled: false}}").answering("/types", http.StatusForbidden, "{}").finds()
}

func (l lab) withoutCinder(t *testing.T) {
	admin := l.As(t, "admin")
	for _, service := range admin.List("identity", "services", "services") {
		if name := service["type"].(string); name == "volumev3" || name == "block-storage" {
			path := "services/" + service["id"].(string)
			admin.Call(http.MethodPatch, "identity", path, object{"service": object{"enabled": false}})
			defer admin.Call(http.MethodPatch, "identity", path, object{"service": object{"enabled": true}})
		}
	}
	l.scene(t).finds("error spec.addons.storage: .*no public endpoint of Cinder")
	l.scene(t).withCluster("addons: {storage: {enabled: false}}").finds()
}

// The lab has no Manila.
func (l lab) shares(t *testing.T) {
	s := l.scene(t)
	s.cluster.Name = "sharing"
	id := s.review(t.Context()).Clusters[0].Revision.ID
	manila := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		body := `{"share_types": [{"name": "nfs"}]}`
		if strings.HasSuffix(r.URL.Path, "/shares/detail") {
			body = `{"shares": []}`
			if r.URL.Query().Get("offset") == "" {
				body = `{"shares": [{"id": "s1", "name": "pvc-1", "metadata": {"manila.csi.openstack.org/cluster": "` + id + `"}}, {"id": "s2"}]}`
			}
		}
		_, _ = w.Write([]byte(body))
	}))
	defer manila.Close()
	l.AddService(t, "sharev2", manila.URL)
	revision := s.start().Revision
	require.Equal(t, []string{"nfs"}, sitetest.Classes(provider.Addons(revision).Shares))
	require.Equal(t, []string{"share s1 (pvc-1, of a claim)"}, s.connect().Leftovers(t.Context(), "sharing", revision))
}

func (l lab) workloadsLogin(t *testing.T) {
	for user, want := range map[string][]string{"anna": nil, "admin": {"error .*could then change the whole cloud"}} {
		var findings finding.List
		_, err := provider.LogIn(t.Context(), findings.About(v1.ObjectRef{}), request{Getenv: l.env(user), Workloads: true})
		require.NoError(t, err)
		requireFindings(t, findings, want...)
	}
}
