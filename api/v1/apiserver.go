package v1

// APIServer holds the settings of kube-apiserver.
type APIServer struct {
	Component `json:",inline"`

	// OIDC lets people sign in with the ID tokens of an OpenID Connect issuer.
	// +optional
	OIDC *OIDC `json:"oidc,omitempty"`

	// Audit keeps a log of requests on each control-plane machine. Write {} for its defaults.
	// +optional
	Audit *Audit `json:"audit,omitempty"`

	// CertSANs are more DNS names and addresses for the API server's certificate.
	// +optional
	// +listType=atomic
	CertSANs []string `json:"certSANs,omitempty"`

	// AdmissionPlugins are turned on beside Kubernetes' defaults and NodeRestriction.
	// +optional
	// +listType=atomic
	AdmissionPlugins []string `json:"admissionPlugins,omitempty"`

	// TLSCipherSuites are those allowed with TLS 1.2, by their IANA names.
	// Default: ECDHE with AES-GCM or ChaCha20.
	// +optional
	// +listType=atomic
	TLSCipherSuites []string `json:"tlsCipherSuites,omitempty"`
}

// Kubelet holds the settings of every node's kubelet.
type Kubelet struct {
	Component `json:",inline"`

	// TLSCipherSuites are those allowed with TLS 1.2, by their IANA names.
	// Default: ECDHE with AES-GCM or ChaCha20.
	// +optional
	// +listType=atomic
	TLSCipherSuites []string `json:"tlsCipherSuites,omitempty"`
}

// NoPrefix is the prefix that leaves names as the issuer gives them.
const NoPrefix = "-"

// OIDC names an OpenID Connect issuer, and says how its tokens become users and groups.
type OIDC struct {
	// IssuerURL is the issuer's, with https://, exactly as its tokens give it. It is required, here or in the template.
	// +optional
	IssuerURL string `json:"issuerURL,omitempty"`

	// ClientID is the audience that tokens must have. It is required, here or in the template.
	// +optional
	ClientID string `json:"clientID,omitempty"`

	// CABundle holds, in PEM form, the only authorities to trust for the issuer.
	// Default: the machines' own, with the Site's caBundle.
	// +optional
	CABundle string `json:"caBundle,omitempty"`

	// UsernameClaim holds the user's name. Default: sub.
	// +optional
	UsernameClaim string `json:"usernameClaim,omitempty"`

	// UsernamePrefix goes before that name, unless it is "-". Default: "oidc:".
	// +optional
	UsernamePrefix string `json:"usernamePrefix,omitempty"`

	// GroupsClaim holds the user's groups. Default: groups.
	// +optional
	GroupsClaim string `json:"groupsClaim,omitempty"`

	// GroupsPrefix goes before each group, unless it is "-". Default: "oidc:".
	// +optional
	GroupsPrefix string `json:"groupsPrefix,omitempty"`

	// ExtraScopes are what "slipway kubeconfig --oidc" asks the issuer for, beside
	// openid. Changing them replaces no machine.
	// +optional
	// +listType=atomic
	ExtraScopes []string `json:"extraScopes,omitempty"`
}

// Audit is the API server's log of requests.
type Audit struct {
	// Enabled can turn off what a template turns on. Default: true.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// Policy is an audit.k8s.io/v1 Policy, as YAML text. Default: who did what, with
	// the bodies of changes to access rules, and never those of Secrets.
	// +optional
	Policy string `json:"policy,omitempty"`

	// MaxSize is the size, with its unit, at which a new file is begun. Default: 100Mi.
	// +optional
	MaxSize string `json:"maxSize,omitempty"`

	// MaxBackups is the number of full files that are kept. Default: 10.
	// +optional
	MaxBackups *int32 `json:"maxBackups,omitempty"`

	// MaxAgeDays is how long they are kept. Default: 30.
	// +optional
	MaxAgeDays *int32 `json:"maxAgeDays,omitempty"`
}

// IsOn reports whether there is a log.
func (a *Audit) IsOn() bool { return a != nil && (a.Enabled == nil || *a.Enabled) }

// SignIn is what a kubeconfig needs to sign in through a cluster's issuer. None of it is secret.
type SignIn struct {
	// Authority is the certificate, in PEM form, that signed the API server's.
	Authority string `json:"authority"`
	// IssuerURL is the issuer's.
	IssuerURL string `json:"issuerURL"`
	// ClientID is the cluster's at the issuer.
	ClientID string `json:"clientID"`
	// IssuerAuthorities holds, in PEM form, the private authorities that may have signed the issuer's certificate.
	// +optional
	IssuerAuthorities string `json:"issuerAuthorities,omitempty"`
	// ExtraScopes are asked for beside openid.
	// +optional
	// +listType=atomic
	ExtraScopes []string `json:"extraScopes,omitempty"`
}
