package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	// hardenedFrom is the renderer from which profiling and weak ciphers are off.
	hardenedFrom = 3

	// kubeadm shows this folder to the API server anyway.
	issuerAuthorityPath = "/etc/kubernetes/pki/oidc-ca.crt"
	auditPolicyDir      = "/etc/kubernetes/audit"
	auditLogDir         = "/var/log/kubernetes/audit"
)

// auditPolicy is part of every control plane that has the default, so any edit of it replaces machines.
//
//go:embed audit-policy.yaml
var auditPolicy string

var defaultCiphers = []string{
	"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
	"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256",
}

// flags are a program's, by their names without dashes.
type flags map[string]string

func (b *builder) withoutProfiling() flags {
	if b.Revision.Renderer < hardenedFrom {
		return flags{}
	}
	return flags{"profiling": "false"}
}

// ciphers are sorted, since Go's servers take no notice of their order.
func (b *builder) ciphers(asked []string) flags {
	if len(asked) == 0 && b.Revision.Renderer < hardenedFrom {
		return flags{}
	} else if len(asked) == 0 {
		asked = defaultCiphers
	}
	return flags{"tls-cipher-suites": strings.Join(asSet(asked), ",")}
}

// apiServer returns the API server's settings, and the files that they name.
func (b *builder) apiServer() (server bootstrapv1.APIServer, files []bootstrapv1.File) {
	asked, own := b.Revision.Cluster.APIServer, b.withoutProfiling()
	maps.Copy(own, b.ciphers(asked.TLSCipherSuites))
	if plugins := spec.AdmissionPlugins(asked); plugins != nil {
		own["enable-admission-plugins"] = strings.Join(plugins, ",")
	}
	if asked.OIDC != nil && signIn(own, asked.OIDC, issuerAuthorityPath) {
		files = append(files, encodedFile(issuerAuthorityPath, "0644", spec.Bundle(asked.OIDC.CABundle)))
	}
	if asked.Audit.IsOn() {
		files = append(files, audit(own, asked.Audit))
		server.ExtraVolumes = []bootstrapv1.HostPathMount{
			{Name: "audit-policy", HostPath: auditPolicyDir, MountPath: auditPolicyDir, ReadOnly: new(true), PathType: corev1.HostPathDirectory},
			{Name: "audit-log", HostPath: auditLogDir, MountPath: auditLogDir, PathType: corev1.HostPathDirectoryOrCreate},
		}
	}
	more := []string{b.Revision.Cluster.Network.EndpointName}
	if b.infrastructure.ProxiedNetwork != nil {
		more = append(more, names.ProxiedAPI(b.Revision.ID))
	}
	server.CertSANs = asSet(slices.Concat(asked.CertSANs, more))
	server.ExtraArgs = args(own, asked.Component)
	return server, files
}

// signIn uses flags, not the configuration file, since every supported minor has them.
// It reports whether they name the file of the issuer's authorities.
func signIn(own flags, oidc *v1.OIDC, authorityPath string) bool {
	const prefix = "oidc:"
	maps.Copy(own, flags{
		"oidc-issuer-url": oidc.IssuerURL, "oidc-client-id": oidc.ClientID,
		"oidc-username-claim": cmp.Or(oidc.UsernameClaim, "sub"), "oidc-username-prefix": cmp.Or(oidc.UsernamePrefix, prefix),
		"oidc-groups-claim": cmp.Or(oidc.GroupsClaim, "groups"),
	})
	// The API server knows the dash only for users.
	if oidc.GroupsPrefix != v1.NoPrefix {
		own["oidc-groups-prefix"] = cmp.Or(oidc.GroupsPrefix, prefix)
	}
	if oidc.CABundle != "" {
		own["oidc-ca-file"] = authorityPath
	}
	return oidc.CABundle != ""
}

func audit(own flags, log *v1.Audit) bootstrapv1.File {
	policy := encodedFile(auditPolicyDir+"/policy.yaml", "0600", cmp.Or(log.Policy, auditPolicy))
	own["audit-policy-file"], own["audit-log-path"] = policy.Path, auditLogDir+"/audit.log"
	maps.Copy(own, auditRotation(log))
	return policy
}

func auditRotation(log *v1.Audit) flags {
	return flags{
		"audit-log-maxsize":   fmt.Sprint(spec.AuditMiB(cmp.Or(log.MaxSize, "100Mi"))),
		"audit-log-maxbackup": fmt.Sprint(ptr.Deref(log.MaxBackups, 10)),
		"audit-log-maxage":    fmt.Sprint(ptr.Deref(log.MaxAgeDays, 30)),
	}
}

// asSet sorts a list and drops what is empty or repeated, so that tidying it replaces no machine.
func asSet(entries []string) []string {
	given := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return entry == "" })
	// Sorted gives nil for none, which an empty list would not render as.
	return slices.Compact(slices.Sorted(slices.Values(given)))
}
