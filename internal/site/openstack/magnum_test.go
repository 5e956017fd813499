package openstack_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
)

const served = `publicURL: "https://cloud.example:9511", tlsSecret: tls`

func (s *scene) withMagnum(fields string) *scene {
	return s.merge("magnum: {"+fields+"}", &s.site.Spec)
}

func TestMistakesInTheMagnumBlock(t *testing.T) {
	newScene(t).withMagnum(served).finds()
	for fields, want := range map[string]string{
		`publicURL: cloud.example`:              "error spec.magnum.publicURL: this is not the URL",
		`publicURL: "https://a:b@cloud"`:        "error spec.magnum.publicURL: this is not the URL",
		`publicURL: "http://cloud.example"`:     "error .*travel unencrypted",
		`tlsSecret: ""`:                         "warning .*without TLS",
		`listen: "9511"`:                        "error spec.magnum.listen",
		`clusterLimit: -1`:                      "error spec.magnum.clusterLimit",
		`defaultLabels: {boot_volume_sise: ""}`: `error .*write "boot_volume_size"`,
	} {
		t.Run(want, func(t *testing.T) { newScene(t).withMagnum(served).withMagnum(fields).finds(want) })
	}
}

func TestOnlyASiteWithMagnumTakesAProjectsClusterAndItsImage(t *testing.T) {
	const own = `image: own, images: [{name: own, ref: private, version: 1.34.1, os: rocky}]`
	newScene(t).withCluster(own).finds("does not let a cluster choose its images")
	s := newScene(t)
	s.cluster.Namespace = v1.MagnumNamespacePrefix + "p1"
	s.finds("does not allow clusters in namespace")

	require.Equal(t, "private", s.withMagnum(served).withCluster(own).start().Revision.Image.Ref)
	newScene(t).withMagnum(served).withCluster(own + `, version: "1.35"`).finds("error .*1.34.1")
	newScene(t).withMagnum(served).withCluster(strings.Replace(own, "rocky", "rocy", 1)).finds(`images\[0\].os: .*write "rocky"`)
}

func TestOnlyAProxiedAPIHasTheAgentsServerName(t *testing.T) {
	for fields, proxied := range map[string]bool{`apiProxy: true, floatingIP: false`: true, `apiProxy: true`: false, `floatingIP: false`: false} {
		cluster := newScene(t).withSite(fields).start()
		objects, err := cluster.Renderer().All()
		require.NoError(t, err)
		require.Equal(t, proxied, strings.Contains(asYAML(t, objects), names.ProxiedAPI(cluster.Revision.ID)), fields)
	}
}
