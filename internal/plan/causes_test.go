package plan_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plan"
)

func TestEachOptionIsNamedAsTheCause(t *testing.T) {
	type spec = v1.ClusterRevisionSpec
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
	list, mirror, proxy := []string{"x"}, &v1.Registry{Mirror: "m.example"}, &v1.Proxy{HTTPS: "http://p.example"}
	for cause, edit := range map[string]func(*spec){
		"spec.apiServer.oidc: changed":                     func(r *spec) { r.Cluster.APIServer.OIDC = &v1.OIDC{} },
		"spec.apiServer.audit: changed":                    func(r *spec) { r.Cluster.APIServer.Audit = &v1.Audit{} },
		"spec.apiServer.certSANs: changed":                 func(r *spec) { r.Cluster.APIServer.CertSANs = list },
		"spec.apiServer.admissionPlugins: changed":         func(r *spec) { r.Cluster.APIServer.AdmissionPlugins = list },
		"spec.apiServer.tlsCipherSuites: changed":          func(r *spec) { r.Cluster.APIServer.TLSCipherSuites = list },
		"spec.apiServer.extraArgs: changed":                func(r *spec) { r.Cluster.APIServer.ExtraArgs = map[string]string{"v": "2"} },
		"spec.kubelet.tlsCipherSuites: changed":            func(r *spec) { r.Cluster.Kubelet.TLSCipherSuites = list },
		"spec.sshKeys: changed":                            func(r *spec) { r.Cluster.SSHKeys = []string{key} },
		"spec.registry: changed":                           func(r *spec) { r.Cluster.Registry = mirror },
		"spec.proxy: changed":                              func(r *spec) { r.Cluster.Proxy = proxy },
		"spec.network.endpointName: unset to a":            func(r *spec) { r.Cluster.Network.EndpointName = "a" },
		"spec.site: the Site's registry changed":           func(r *spec) { r.Site.Registry = mirror },
		"spec.site: the Site's proxy changed":              func(r *spec) { r.Site.Proxy = proxy },
		"spec.site: the Site's ntp changed":                func(r *spec) { r.Site.NTP = list },
		"spec.site: the Site's caBundle changed":           func(r *spec) { r.Site.CABundle = "-----BEGIN CERTIFICATE-----\nAA==\n-----END CERTIFICATE-----\n" },
		": the cluster takes the defaults of this Slipway": func(r *spec) { r.Renderer = 3 },
	} {
		next := revision("1.34.3", 1)
		next.Image.OS = "debian"
		running := next.DeepCopy()
		edit(next)
		causes := plan.Make(change(running, next), map[string]plan.Judgement{"control-plane": outdated("c1")}).Changes[0].Causes
		require.Len(t, causes, 1, cause)
		require.Equal(t, cause, causes[0].Field+": "+causes[0].Change)
	}
}
