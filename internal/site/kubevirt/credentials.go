package kubevirt

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/kube"
)

// The keys of a Secret, which needs only the first, and of a cluster's copy. The provider reads both.
const (
	KeyKubeconfig = "kubeconfig"
	keyNamespace  = "namespace"
)

// Credentials implements site.Provider. Its errors repeat nothing of the Secret.
func (Provider) Credentials(at *v1.SiteSpec, secret site.Credentials) (site.Credentials, error) {
	settings := at.KubeVirt
	kubeconfig, err := reduce(secret[KeyKubeconfig], settings.Server)
	if err != nil {
		return nil, err
	}
	scope := fmt.Sprintf("namespace %s of %s", settings.Namespace, settings.Server)
	return site.Credentials{KeyKubeconfig: kubeconfig, keyNamespace: []byte(settings.Namespace), site.ScopeKey: []byte(scope)}, nil
}

// reduce writes a kubeconfig anew from its current context. The provider runs whatever
// program one names, and reads any file, so only what is known to be harmless is carried over.
func reduce(kubeconfig []byte, server string) ([]byte, error) {
	given, err := clientcmd.Load(kubeconfig)
	if err != nil || given.Contexts[given.CurrentContext] == nil {
		return nil, errors.New("it holds no kubeconfig with a current context")
	}
	current := given.Contexts[given.CurrentContext]
	cluster, user := given.Clusters[current.Cluster], given.AuthInfos[current.AuthInfo]
	switch {
	case cluster == nil || user == nil:
		return nil, errors.New("its kubeconfig lacks the cluster or user of its current context")
	case strings.TrimRight(cluster.Server, "/") != server:
		return nil, errors.New("it was made for another server than the Site's")
	case user.Exec != nil || user.AuthProvider != nil || user.TokenFile+user.ClientCertificate+user.ClientKey+cluster.CertificateAuthority != "":
		return nil, errors.New("its kubeconfig names a plugin or a file")
	case cluster.InsecureSkipTLSVerify:
		return nil, errors.New("its kubeconfig does not verify the server")
	case cluster.ProxyURL != "" || user.Impersonate != "":
		return nil, errors.New("its kubeconfig goes through a proxy, or acts as another user")
	case user.Token == "" && (len(user.ClientCertificateData) == 0 || len(user.ClientKeyData) == 0):
		return nil, errors.New("its kubeconfig has neither a token nor a client certificate")
	}
	const name = "host"
	return clientcmd.Write(api.Config{
		CurrentContext: name, Contexts: map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:  map[string]*api.Cluster{name: {Server: server, TLSServerName: cluster.TLSServerName, CertificateAuthorityData: cluster.CertificateAuthorityData}},
		AuthInfos: map[string]*api.AuthInfo{name: {Token: user.Token, ClientCertificateData: user.ClientCertificateData, ClientKeyData: user.ClientKeyData}},
	})
}

// reachedWith returns the host cluster of credentials that have been reduced.
func reachedWith(login site.Login) *kube.Cluster {
	return kube.Other(func(ctx context.Context) (*rest.Config, error) {
		credentials, err := login(ctx)
		if err != nil {
			return nil, err
		}
		return clientcmd.RESTConfigFromKubeConfig(credentials[KeyKubeconfig])
	})
}

// LogIn implements site.Authenticator.
func (p Provider) LogIn(ctx context.Context, r finding.Report, request site.LoginRequest) (site.Credentials, error) {
	switch {
	case request.Site == nil:
		return nil, site.Problem{What: "a kubeconfig is proved in the Site's namespace, and there is no Site yet", Cure: "give its file with -f"}
	case request.Site.KubeVirt.Server == "":
		return nil, site.Problem{What: "the site is the manager's own cluster, and takes no credentials", Cure: "for another cluster, give the Site a kubevirt.server"}
	case request.Workloads:
		return nil, site.Problem{What: "nothing inside a cluster calls this kind of site", Cure: "leave --workloads out"}
	case request.URL != "" || request.Thumbprint != "" || request.Authority != nil:
		return nil, site.Problem{What: "a kubeconfig says itself whom to reach and trust", Cure: "leave out --url, --ca-file and --thumbprint"}
	}
	credentials, err := p.Credentials(request.Site, site.Credentials{KeyKubeconfig: request.Given})
	if err != nil {
		return nil, site.Problem{
			What: "what --from gives cannot be used: " + err.Error(),
			Cure: `give it what "kubectl config view --minify --flatten" prints, for a service account's token or a client certificate`,
		}
	}
	host := reachedWith(credentials.Login())
	if err := host.Reach(ctx); err != nil {
		return nil, err
	}
	checkRights(ctx, r, host, request.Site.KubeVirt.Namespace)
	return credentials, nil
}
