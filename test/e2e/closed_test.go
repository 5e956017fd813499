//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

const (
	closedRange, closedProxy = "10.214.7.0/24", "10.214.7.1:3128"
	localImages              = "/var/lib/slipway-local/images"
	forgetImages             = `ctr -n k8s.io images rm --sync $(ctr -n k8s.io images ls -q) && test -z \"$(ctr -n k8s.io content ls -q)\" || exit 1`
)

// serveOrigins stands in for registry.k8s.io, with the container images that went into a node image.
func serveOrigins(t *testing.T, ref string) string {
	t.Helper()
	var record struct{ Containers map[string]imagev1.Descriptor }
	data, err := os.ReadFile(filepath.Join(localImages, "refs", ref+".json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &record))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		repository, tag, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v2/"), "/manifests/")
		digest := path.Base(r.URL.Path)
		if manifest, known := record.Containers[repository+":"+tag]; known {
			digest = manifest.Digest.String()
			w.Header().Set("Content-Type", string(manifest.MediaType))
		}
		if r.URL.Path != "/v2/" {
			http.ServeFile(w, r, filepath.Join(localImages, "blobs", strings.TrimPrefix(digest, "sha256:")))
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestAClosedSite(t *testing.T) {
	takesLong(t)
	p, o, registry := harness.NewLocalPlane(t, harness.Binary(t)), newOutside(t), harness.StartRegistry(t)
	c := cluster{Plane: p, admin: p.Client(t), name: "closed"}
	behind := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry})
	o.mirror = servePrivately(t, mirrorHost, func(w http.ResponseWriter, r *http.Request) {
		o.notePull(r)
		behind.ServeHTTP(w, r)
	})
	charts := releases.ServeCharts(t, releases.Chart{Name: "note", Version: "1.0.0", Files: map[string]string{"templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"}})
	p.Must(t, "apply", "-f", p.Write(t, "site.yaml", fmt.Sprintf(`apiVersion: slipway.dev/v1
kind: Site
metadata: {name: local}
spec: {local: {cidr: %s}, registry: {mirror: %s}, proxy: {https: "http://%s"}, caBundle: %q, allowedRepositories: [%q],
  allowedPatches: [{kind: KubeadmControlPlane, path: /spec/kubeadmConfigSpec}, {kind: KubeadmConfigTemplate, path: /spec/template}]}
`, closedRange, optionsMirror, closedProxy, o.mirror.authority, charts)))
	bare := fmt.Sprintf(`version: %s, nodeGroups: [{name: web}], patches: [
  {kind: KubeadmControlPlane, path: /spec/kubeadmConfigSpec/preKubeadmCommands/-, value: "%s"},
  {kind: KubeadmConfigTemplate, path: /spec/template/spec/preKubeadmCommands/-, value: "%[2]s"}]`, harness.NodeVersion, forgetImages)
	whole := fmt.Sprintf("%s, addons: {charts: [{name: note, repository: %q, version: 1.0.0}]}", bare, charts)

	var images v1.NodeImageList
	require.NoError(t, c.admin.List(t.Context(), &images))
	origins := serveOrigins(t, images.Items[0].Spec.Ref)
	p.Must(t, "mirror", "save", "bundle.tar", "-f", c.file(t, whole), "--from", origins, "--insecure", origins, "--kubeadm", filepath.Join(harness.NodeBinaries(t), "kubeadm"))
	loaded := harness.Decode[struct{ Items []mirror.Outcome }](t, p.Must(t, "mirror", "load", "bundle.tar", "--mirror", registry+"/cache", "--insecure", registry, "-o", "json"))

	// The way to the mirror is there only once the cluster's network is, so the chart comes later.
	p.Must(t, "apply", "-f", c.file(t, bare))
	var revision v1.ClusterRevision
	harness.Eventually(t, func(collect *assert.CollectT) {
		assert.NoError(collect, c.admin.Get(t.Context(), inDefault(c.name), &revision))
	})
	o.serveProxy(t, revision.Spec.ID, closedProxy)
	assert.NotContains(t, c.change(t, "apply", "-f", c.file(t, whole)).Stderr, "mirror")
	p.Must(t, "mirror", "check", "--mirror", registry+"/cache", "--insecure", registry)
	workload := p.Workload(t, c.name)
	harness.Eventually(t, func(collect *assert.CollectT) {
		var dns appsv1.Deployment
		require.NoError(collect, workload.Get(t.Context(), client.ObjectKey{Namespace: "kube-system", Name: "coredns"}, &dns))
		assert.EqualValues(collect, 2, dns.Status.AvailableReplicas)
	})

	pulled := strings.Join(o.noted(&o.pulled), " ")
	require.Len(t, loaded.Items, 9)
	assert.Contains(t, pulled, "/note/blobs/", "the manager takes the chart from the mirror")
	for _, item := range loaded.Items {
		if repository, _, _ := strings.Cut(item.Name, ":"); item.Kind == mirror.Image {
			assert.Contains(t, pulled, "/v2/cache/"+repository+"/blobs/")
		}
	}
	assert.Empty(t, o.noted(&o.strays))

	more := c.file(t, strings.Replace(whole, "{name: web}", "{name: web, autoscale: {max: 2}}", 1))
	assert.Regexp(t, `the mirror lacks the image registry\.k8s\.io/autoscaling/cluster-autoscaler:v1\.34`, p.Must(t, "plan", "-f", more).Stderr)
}
