package cli

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/plane"
)

// tenantCredential is a token for one namespace of the manager.
type tenantCredential struct {
	server *clientcmdapi.Cluster
	access *v1.TenantAccess
}

func (a *app) newTenantCredential(m *manager, role v1.TenantRole) (tenantCredential, error) {
	server, err := a.serverFromOutside(m)
	return tenantCredential{server, &v1.TenantAccess{
		ObjectMeta: metav1.ObjectMeta{Namespace: m.Namespace, GenerateName: string(role) + "-"},
		Spec:       v1.TenantAccessSpec{Role: role},
	}}, err
}

// serverFromOutside says how other hosts reach the manager.
func (a *app) serverFromOutside(m *manager) (*clientcmdapi.Cluster, error) {
	server, err := m.server()
	if err != nil {
		return nil, err
	}
	if home, err := plane.FindHome(a.Getenv); err == nil {
		if config, err := home.Config(); err == nil && config.Server() == server.Server {
			// Without the host's addresses, the kubeconfig still works here.
			own, _ := net.InterfaceAddrs()
			server.Server, server.TLSServerName = outsideAddress(config, own)
		}
	}
	return server, nil
}

// server says how the manager is reached, without referring to any file.
func (m *manager) server() (*clientcmdapi.Cluster, error) {
	config := rest.AnonymousClientConfig(m.Config)
	if err := rest.LoadTLSFiles(config); err != nil {
		return nil, fmt.Errorf("reading the manager's CA: %w", err)
	}
	return &clientcmdapi.Cluster{
		Server: config.Host, TLSServerName: config.ServerName, CertificateAuthorityData: config.CAData, InsecureSkipTLSVerify: config.Insecure,
	}, nil
}

// outsideAddress is where other hosts reach a plane, and the name to expect in its certificate if that differs.
func outsideAddress(config plane.Config, own []net.Addr) (server, certifiedAs string) {
	port := config.APIServer.Port()
	if len(config.SANs) > 0 {
		return "https://" + net.JoinHostPort(config.SANs[0], strconv.Itoa(int(port))), ""
	}
	if listen := config.APIServer.Addr(); listen.IsUnspecified() {
		for _, address := range own {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().IsGlobalUnicast() && (listen.Is6() || prefix.Addr().Is4()) {
				return plane.URL(netip.AddrPortFrom(prefix.Addr(), port)), "localhost"
			}
		}
	}
	return config.Server(), ""
}

func (t tenantCredential) Request() v1.Access { return t.access }

func (t tenantCredential) ContextName() string {
	return string(t.access.Spec.Role) + "@slipway:" + t.access.Namespace
}

func (t tenantCredential) Kubeconfig(key *credential.Key) (*clientcmdapi.Config, error) {
	token, err := key.Open(t.access.Status.SealedToken)
	if err != nil {
		return nil, errors.New("the manager's answer is not for this request; run the command again")
	}
	namespace := t.access.Namespace
	return operate.OneContext("slipway", namespace+"-"+string(t.access.Spec.Role), namespace, t.server, &clientcmdapi.AuthInfo{Token: token}), nil
}

func (t tenantCredential) NotIssued(why string) error {
	return fmt.Errorf("no credential was issued for namespace %s: %s", t.access.Namespace, why)
}
