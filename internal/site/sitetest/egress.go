package sitetest

import (
	"encoding/base64"
	"encoding/pem"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const mirror, proxy = "mirror.example.org/cache", "http://proxy.example.org:3128"

var (
	// Rendering does not look inside it.
	authority  = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("authority")}))
	namedImage = regexp.MustCompile(`(?m)\bimage: "?(\S+)`)
)

func withEgress(site v1.SiteSpec) v1.SiteSpec {
	site.Registry, site.Proxy = &v1.Registry{Mirror: mirror}, &v1.Proxy{HTTPS: proxy}
	site.CABundle, site.NTP = authority, []string{"time.example.org"}
	return *site.DeepCopy()
}

func (s suite) refreshTakesEgress(t *testing.T) {
	without := s.revision(t).Site
	require.Equal(t, withEgress(without), s.provider.Refresh(without.DeepCopy(), new(withEgress(without))))
	require.Equal(t, without, s.provider.Refresh(new(withEgress(without)), without.DeepCopy()))
}

func (s suite) egressReachesEveryMachine(t *testing.T) {
	if revision := s.revision(t); spec.IsTalos(&revision.Cluster) {
		revision.Site = withEgress(revision.Site)
		rendered := encode(t, s.render(t, revision))
		for _, text := range []string{proxy, "time.example.org", "TrustedRootsConfig", "mirror.example.org/v2/cache/factory.talos.dev"} {
			require.GreaterOrEqual(t, strings.Count(rendered, text), 3, text)
		}
		return
	}
	for system, store := range map[string]string{
		"debian": "/usr/local/share/ca-certificates/", "ubuntu": "/usr/local/share/ca-certificates/",
		"rocky": "/etc/pki/ca-trust/source/anchors/", "flatcar": "/etc/ssl/certs/",
	} {
		revision := s.revision(t)
		revision.Site, revision.Image.OS = withEgress(revision.Site), system
		objects := s.render(t, revision)
		bootstraps := bootstrapsOf(t, objects)
		require.Len(t, bootstraps, 3)
		for _, bootstrap := range bootstraps {
			var all strings.Builder
			for _, file := range bootstrap.Files {
				content := []byte(file.Content)
				if file.Encoding == bootstrapv1.Base64 {
					content, _ = base64.StdEncoding.DecodeString(file.Content)
				}
				all.WriteString(file.Path + "\n" + string(content) + "\n")
			}
			for _, image := range namedImage.FindAllStringSubmatch(all.String(), -1) {
				require.True(t, strings.HasPrefix(image[1], mirror+"/"), "%s is outside the mirror; list it in Infrastructure.Images", image[1])
			}
			require.Regexp(t, store+`\S+\n`+regexp.QuoteMeta(authority), all.String(), system)
			require.Contains(t, all.String(), `HTTPS_PROXY="`+proxy+`"`)
			require.Contains(t, all.String(), "https://mirror.example.org/v2/cache/registry.k8s.io")
			require.Contains(t, bootstrap.PreKubeadmCommands, "systemctl restart containerd || exit 1")
			require.Equal(t, revision.Site.NTP, bootstrap.NTP.Servers)
		}
		require.Equal(t, mirror+"/registry.k8s.io", bootstraps[0].ClusterConfiguration.ImageRepository)
		if system == "flatcar" {
			s.requireFit(t, objects)
		}
	}
}

// bootstrapsOf has the control plane's first.
func bootstrapsOf(t *testing.T, objects render.Objects) (all []bootstrapv1.KubeadmConfigSpec) {
	t.Helper()
	paths := map[schema.GroupVersionKind][]string{render.ControlPlaneKind: {"spec", "kubeadmConfigSpec"}, render.BootstrapTemplateKind: {"spec", "template", "spec"}}
	for _, object := range objects {
		if path, ok := paths[object.GroupVersionKind()]; ok {
			content, _, err := unstructured.NestedMap(object.Object, path...)
			require.NoError(t, err)
			all = append(all, bootstrapv1.KubeadmConfigSpec{})
			require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(content, &all[len(all)-1]))
		}
	}
	return all
}
