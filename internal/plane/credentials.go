package plane

import (
	"crypto/x509"
	"net/netip"
	"slices"
	"time"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-k8s/slipway/internal/plane/pki"
)

// Files under Home.PKI. A .pem file holds a certificate and its key.
//
// There are two authorities. The API authority signs the API server and its
// clients. The internal one signs etcd, the webhook server and their one
// client, so that no user's certificate opens either.
const (
	APIAuthority      = "api-ca.crt"
	InternalAuthority = "internal-ca.crt"

	APIServerCertificate      = "apiserver.pem"
	ControllersCertificate    = "controllers.pem"
	EtcdCertificate           = "etcd.pem"
	WebhookCertificate        = "webhook.pem"
	InternalClientCertificate = "internal-client.pem"

	apiAuthorityPair      = "api-ca.pem"
	internalAuthorityPair = "internal-ca.pem"
	adminCertificate      = "admin.pem"
)

// certificates sums up one pass over the plane's certificates.
type certificates struct {
	// issued is true if any is new, and so not yet loaded by the parts.
	issued bool
	// expire is the earliest expiry.
	expire time.Time
}

func (c *certificates) note(pair pki.Pair) {
	c.issued = c.issued || pair.Issued
	if c.expire.IsZero() || pair.Certificate.NotAfter.Before(c.expire) {
		c.expire = pair.Certificate.NotAfter
	}
}

// ensureCertificates makes or renews every certificate, and the kubeconfig.
func (h Home) ensureCertificates(config Config, now time.Time) (certificates, error) {
	var (
		server = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
		client = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
		local  = []string{loopback.String(), "localhost"}
		admins = []string{user.SystemPrivilegedGroup}
	)
	hostsOf := func(listen netip.AddrPort) []string {
		if address := listen.Addr(); address != loopback && !address.IsUnspecified() {
			return slices.Concat(local, config.SANs, []string{address.String()})
		}
		return slices.Concat(local, config.SANs)
	}
	apiLeaves := map[string]pki.Subject{
		APIServerCertificate: {Name: "slipway-apiserver", Hosts: hostsOf(config.APIServer), Usages: server},
		adminCertificate:     {Name: "slipway:admin", Groups: admins, Usages: client},
		// They install CRDs and collect garbage of every kind, so no role would be narrower.
		ControllersCertificate: {Name: "slipway:controllers", Groups: admins, Usages: client},
	}
	if config.Metrics.IsValid() {
		apiLeaves[MetricsCertificate] = pki.Subject{Name: "slipway-metrics", Hosts: hostsOf(config.Metrics), Usages: server}
	}

	var result certificates
	for _, authority := range []struct {
		name, pair, public string
		leaves             map[string]pki.Subject
	}{
		{"slipway-api-ca", apiAuthorityPair, APIAuthority, apiLeaves},
		{"slipway-internal-ca", internalAuthorityPair, InternalAuthority, map[string]pki.Subject{
			EtcdCertificate:           {Name: "slipway-etcd", Hosts: local, Usages: slices.Concat(server, client)},
			WebhookCertificate:        {Name: "slipway-webhook", Hosts: local, Usages: server},
			InternalClientCertificate: {Name: "slipway-internal-client", Usages: client},
		}},
	} {
		signer, err := pki.EnsureAuthority(h.PKI(authority.pair), authority.name, now)
		if err != nil {
			return result, err
		}
		result.note(signer)
		if err := writeFile(h.PKI(authority.public), signer.CertificatePEM()); err != nil {
			return result, err
		}
		for file, subject := range authority.leaves {
			leaf, err := pki.EnsureLeaf(h.PKI(file), subject, signer, now)
			if err != nil {
				return result, err
			}
			result.note(leaf)
		}
	}
	return result, h.writeAdminKubeconfig(config)
}

const contextName = "slipway"

func (h Home) writeAdminKubeconfig(config Config) error {
	authority, err := pki.Load(h.PKI(apiAuthorityPair))
	if err != nil {
		return err
	}
	admin, err := pki.Load(h.PKI(adminCertificate))
	if err != nil {
		return err
	}
	// Keep what "kubectl config set-context --namespace" chose.
	var namespace string
	if old, err := clientcmd.LoadFromFile(h.Kubeconfig()); err == nil && old.Contexts[contextName] != nil {
		namespace = old.Contexts[contextName].Namespace
	}
	return writeKubeconfig(h.Kubeconfig(), config, authority, admin, namespace)
}

// writeKubeconfig embeds the credentials, so that the file can be copied to a laptop.
func writeKubeconfig(path string, config Config, authority, identity pki.Pair, namespace string) error {
	key, err := identity.KeyPEM()
	if err != nil {
		return err
	}
	data, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{contextName: {Server: config.Server(), CertificateAuthorityData: authority.CertificatePEM()}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{contextName: {ClientCertificateData: identity.CertificatePEM(), ClientKeyData: key}},
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: contextName, AuthInfo: contextName, Namespace: namespace}},
		CurrentContext: contextName,
	})
	if err != nil {
		return err
	}
	return writeFile(path, data)
}
