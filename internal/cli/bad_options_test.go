package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBadOptionsAreRefusedWithLineAndCure(t *testing.T) {
	const suite, oidc = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "  apiServer: {oidc: {clientID: a, issuerURL: "
	const policy = `  apiServer: {audit: {policy: "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: `
	for field, m := range map[string]mistake{
		"  apiServer: {tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA265]}": {problem: "no cipher suite", cure: `write "` + suite},
		"  kubelet: {tlsCipherSuites: [ECDHE-RSA-AES128-GCM-SHA256]}":             {problem: "no cipher suite", cure: "use one of: TLS_"},
		"  kubelet: {tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384]}":   {problem: "would not start", cure: "add " + suite},
		"  apiServer: {admissionPlugins: [AlwaysPullImage]}":                      {problem: "no admission plugin", cure: `write "AlwaysPullImages"`},
		"  apiServer: {admissionPlugins: [PodTopologyLabels]}":                    {problem: "came with Kubernetes 1.33", cure: "upgrade first"},
		"  apiServer: {admissionPlugins: [SecurityContextDeny]}":                  {problem: "since 1.30", cure: "remove it"},
		"  apiServer: {admissionPlugins: [EventRateLimit]}":                       {problem: "does not start", cure: "admission-control-config-file"},
		"  apiServer: {certSANs: ['https://api.example']}":                        {problem: "not a DNS name", cure: "without a scheme"},
		"  apiServer: {audit: {maxSize: 100}}":                                    {problem: "not a size", cure: "with its unit"},
		"  apiServer: {audit: {maxBackups: 0}}":                                   {problem: "out of range", cure: "use 1 to"},
		"  apiServer: {audit: {policy: 'rules: [{level: None}]'}}":                {problem: "could not use this policy", cure: "kind Policy"},
		"  apiServer: {oidc: {issuerURL: 'https://a.example'}}":                   {problem: "client ID is required", cure: "the issuer has"},
		"  sshKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYH]":           {problem: "not a whole public key", cure: ".pub file"},
		"  registry: {mirror: own.example}":                                       {problem: "does not let a cluster", cure: "allowedOverrides"},

		policy + `[{level: Meta}]"}}`:              {problem: `Unsupported value: "Meta"`, cure: "kind Policy"},
		policy + `[{level: None, verb: [get]}]"}}`: {problem: "unknown field", cure: "kind Policy"},

		oidc + "'http://a.example/x'}}":                                 {problem: "only over HTTPS", cure: `write "https://a.example/x"`},
		oidc + "a.example}}":                                            {problem: "not an HTTPS URL", cure: "https://"},
		oidc + "'https://a.example/{{ x }}'}}":                          {problem: "as it is written", cure: "without {{"},
		oidc + "'https://a.example/.well-known/openid-configuration'}}": {problem: "discovery document", cure: `write "https://a.example"`},
		oidc + "'https://a.example', groupsPrefix: 'system:'}}":         {problem: "Kubernetes' own", cure: "another prefix"},
		oidc + "'https://a.example', caBundle: ca.pem}}":                {problem: "PEM form", cure: "BEGIN CERTIFICATE"},

		oidc + "'https://a.example'}, extraArgs: {authentication-config: /a}}":                                {problem: "clashes with apiServer.oidc", cure: "remove one"},
		"  apiServer: {audit: {}, extraArgs: {audit-log-path: '-'}}":                                          {problem: "clashes with apiServer.audit", cure: "remove one"},
		"  apiServer: {admissionPlugins: [Priority], extraArgs: {disable-admission-plugins: 'A,Priority,B'}}": {problem: "clashes", cure: "remove one"},
		"  kubelet: {tlsCipherSuites: [" + suite + "], extraArgs: {tls-cipher-suites: a}}":                    {problem: "clashes with kubelet.tlsCipherSuites", cure: "remove one"},
	} {
		t.Run(field, func(t *testing.T) {
			withField(t, field)
			m.line = 15
			m.requireOnly(t, "cluster.yaml", "validate")
		})
	}
}

func withSiteField(t *testing.T, field string) {
	t.Helper()
	inFolder(t, map[string]string{"site.yaml": edit(siteFile, "{local: {}}", "{local: {}, "+field+"}")})
}

func TestABadMirrorOrProxyIsRefusedWithLineAndCure(t *testing.T) {
	for field, m := range map[string]mistake{
		"registry: {mirror: 'http://m.example'}":                  {problem: "without a scheme", cure: "plainHTTP: true"},
		"registry: {mirror: m.example/}":                          {problem: "not a mirror", cure: "no slash at the end"},
		"registry: {mirror: 'm.example/$(id)'}":                   {problem: "not a mirror", cure: "HOST/PREFIX"},
		"registry: {mirror: harbor/cache}":                        {problem: "an account at docker.io", cure: "full name"},
		"proxy: {https: 'p.example:3128'}":                        {problem: "not the URL of a proxy", cure: "http://HOST:PORT"},
		"proxy: {https: 'http://p.example', noProxy: ['a,b']}":    {problem: "not a host", cure: "one to an entry"},
		"proxy: {https: 'http://p.example', noProxy: ['*.corp']}": {problem: "a star", cure: `write ".corp"`},
		"ntp: ['time.example:123']":                               {problem: "not a time server", cure: "without a port"},
		"allowedOverrides: [proxi]":                               {problem: "not supported", cure: `write "proxy"`},
		`caBundle: "-----BEGIN CERTIFICATE-----\nAA==\n"`:         {problem: "PEM form", cure: "END line"},
	} {
		t.Run(field, func(t *testing.T) {
			withSiteField(t, field)
			m.line = 4
			m.requireOnly(t, "site.yaml", "validate")
		})
	}
}

func TestASecretInAnOptionIsRefusedAndNotRepeated(t *testing.T) {
	check := func() {
		t.Helper()
		result := run(t, "render", "-f", ".")
		result.requireRefused(t, "refused for 1 error")
		require.NotContains(t, result.stdout+result.stderr, "hunter2")
	}
	for _, field := range []string{
		"proxy: {https: 'http://ada:hunter2@p.example'}", "proxy: {https: 'ada:hunter2@p.example:3128'}",
		"registry: {mirror: 'ada:hunter2@m.example'}", "caBundle: '-----BEGIN PRIVATE KEY----- hunter2'",
	} {
		withSiteField(t, field)
		check()
	}
	for _, field := range []string{
		"  sshKeys: ['-----BEGIN OPENSSH PRIVATE KEY----- hunter2']", "  apiServer: {oidc: {clientID: a, issuerURL: 'http://ada:hunter2@a.example'}}",
	} {
		withField(t, field)
		check()
	}
}

func TestBadBoundsAreRefusedWithLineAndCure(t *testing.T) {
	for field, m := range map[string]mistake{
		"autoscale: {min: 3, max: 2}":            {problem: "less than min", cure: "raise max"},
		"autoscale: {min: -1, max: 2}":           {problem: "cannot have -1", cure: "use 0 to 1000"},
		"autoscale: {min: 0, max: 0}":            {problem: "cannot grow to 0", cure: "use 1 to 1000"},
		"autoscale: {min: 1}":                    {problem: "maximum is required", cure: "the most machines"},
		"replicas: 2\n      autoscale: {max: 2}": {problem: "the autoscaler sets the count", cure: "remove one"},
	} {
		t.Run(field, func(t *testing.T) {
			withCluster(t, edit(clusterFile, "replicas: 2", field))
			m.line = 12
			m.requireOnly(t, "cluster.yaml", "validate")
		})
	}
}
