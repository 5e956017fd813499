package spec

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// maxSANs leaves room for the endpoint's name within Cluster API's limit of 100.
const maxSANs = 50

// validateOptions checks what is given. A template may give a part of an option.
func validateOptions(r finding.Report, cluster *v1.ManagedClusterSpec) {
	api := r.Field("apiServer")
	validateOIDC(api.Field("oidc"), cluster.APIServer.OIDC)
	validateAudit(api.Field("audit"), cluster.APIServer.Audit)
	validateEach(api.Field("certSANs"), cluster.APIServer.CertSANs, maxSANs, "names", func(at finding.Report, name string) {
		if !isAddress(name) && (!isHost(strings.TrimPrefix(name, "*.")) || len(name) > maxRefLength-2) {
			at.Error(finding.Quote(name)+" is not a DNS name or an address", "give one in lower case, without a scheme or a port, such as api.example.org")
		}
	})
	validatePlugins(api.Field("admissionPlugins"), cluster)
	validateCiphers(api.Field("tlsCipherSuites"), cluster.APIServer.TLSCipherSuites)
	validateCiphers(r.Field("kubelet.tlsCipherSuites"), cluster.Kubelet.TLSCipherSuites)
	validateSSHKeys(r.Field("sshKeys"), cluster.SSHKeys)
	validateEgress(r, cluster.Egress)
	refuseClashes(r, cluster)
}

// validateWholeOptions checks what a cluster must have once its template has had its say.
func validateWholeOptions(r finding.Report, cluster *v1.ManagedClusterSpec) {
	requireIssuer(r.Field("apiServer.oidc"), cluster.APIServer.OIDC)
	requirePluginSettings(r.Field("apiServer.admissionPlugins"), cluster.APIServer)
}

// refuseClashes leaves a flag to extraArgs as long as its field is unused, so a cluster that has only the flag stays valid.
func refuseClashes(r finding.Report, cluster *v1.ManagedClusterSpec) {
	clash := func(program string, component v1.Component, field string, isSet bool, flags ...string) {
		for _, flag := range flags {
			if _, given := component.ExtraArgs[flag]; given && isSet {
				r.Field(program+".extraArgs").Field(flag).Error(fmt.Sprintf("this flag clashes with %s.%s", program, field), "remove one of the two")
			}
		}
	}
	api := cluster.APIServer
	clash("apiServer", api.Component, "oidc", api.OIDC != nil, "authentication-config",
		"oidc-issuer-url", "oidc-client-id", "oidc-ca-file", "oidc-username-claim", "oidc-username-prefix", "oidc-groups-claim", "oidc-groups-prefix")
	clash("apiServer", api.Component, "audit", api.Audit.IsOn(), "audit-policy-file", "audit-log-path", "audit-log-maxsize", "audit-log-maxbackup", "audit-log-maxage")
	clash("apiServer", api.Component, "admissionPlugins", len(api.AdmissionPlugins) > 0, "enable-admission-plugins", "admission-control")
	clash("apiServer", api.Component, "admissionPlugins", slices.ContainsFunc(strings.Split(api.ExtraArgs["disable-admission-plugins"], ","), func(off string) bool {
		return slices.Contains(AdmissionPlugins(api), off)
	}), "disable-admission-plugins")
	clash("apiServer", api.Component, "tlsCipherSuites", len(api.TLSCipherSuites) > 0, "tls-cipher-suites")
	clash("kubelet", cluster.Kubelet.Component, "tlsCipherSuites", len(cluster.Kubelet.TLSCipherSuites) > 0, "tls-cipher-suites")
}

// validateEach checks a list's length and then, if that is within the limit, each entry.
func validateEach(r finding.Report, entries []string, limit int, what string, validate func(finding.Report, string)) {
	if validateCount(r, len(entries), limit, what) {
		for i, entry := range entries {
			validate(r.Index(i), entry)
		}
	}
}
