package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// manager adds what only commands do to what they share with the console.
type manager struct{ *operate.Manager }

// ask deletes its plans even after Ctrl-C.
func (m *manager) ask(ctx context.Context, set *spec.Set) (operate.Answer, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	return m.Ask(ctx, set)
}

// connect makes no request: that waits for the first use.
func (a *app) connect() (*manager, error) {
	if a.namespace != "" && len(validation.IsDNS1123Label(a.namespace)) > 0 {
		return nil, refuse("-n %s is not a legal name; use at most 63 lower-case letters, digits and dashes", finding.Quote(a.namespace))
	}
	rules, err := a.loadingRules()
	if err != nil {
		return nil, err
	}
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, refuse("cannot read the kubeconfig: %v", err)
	}
	return a.connectBy(kubeconfig)
}

// connectAt is for a command that talks to two managers, and so takes neither from its flags.
func (a *app) connectAt(path string) (*manager, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return a.connectWith(content)
}

func (a *app) connectWith(content []byte) (*manager, error) {
	kubeconfig, err := clientcmd.Load(content)
	if err != nil {
		return nil, refuse("cannot read the kubeconfig: %v", err)
	}
	// Either may be the one that does not answer, and the error names it.
	defer func() { a.server = "" }()
	return a.connectBy(kubeconfig)
}

func (a *app) connectBy(kubeconfig *clientcmdapi.Config) (*manager, error) {
	// Unlike the usual loader, this one never falls back to localhost or to a pod's own cluster.
	loader := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, a.context, &clientcmd.ConfigOverrides{Context: clientcmdapi.Context{Namespace: a.namespace}}, nil)
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, refuse("cannot use the kubeconfig: %v", err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, refuse("cannot use the kubeconfig: %v", err)
	}
	a.server = config.Host
	m, err := operate.Connect(config, namespace, a.providers)
	return &manager{m}, err
}

// loadingRules prefers the plane to $KUBECONFIG, which tends to point at a
// cluster that the plane made. Naming a context asks for kubectl's files too.
func (a *app) loadingRules() (*clientcmd.ClientConfigLoadingRules, error) {
	if a.kubeconfig != "" {
		return &clientcmd.ClientConfigLoadingRules{ExplicitPath: a.kubeconfig}, nil
	}
	home, err := plane.FindHome(a.Getenv)
	if err != nil {
		return nil, err
	}
	kubectls := filepath.SplitList(a.Getenv(clientcmd.RecommendedConfigPathEnvVar))
	_, err = os.Stat(home.Kubeconfig())
	switch {
	case a.context != "":
		if len(kubectls) == 0 {
			kubectls = []string{filepath.Join(a.Getenv("HOME"), clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)}
		}
		return &clientcmd.ClientConfigLoadingRules{Precedence: append(kubectls, home.Kubeconfig())}, nil
	case home.HasMoved():
		return &clientcmd.ClientConfigLoadingRules{ExplicitPath: home.MovedTo()}, nil
	case err == nil && !home.InUse():
		// In a copy of a plane's folder, the kubeconfig leads to the original.
		return nil, fmt.Errorf("the plane in %s is not running; start it with \"slipway up --detach\"", home)
	case err == nil:
		return &clientcmd.ClientConfigLoadingRules{ExplicitPath: home.Kubeconfig()}, nil
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; run as the user who owns the plane", err)
	case len(kubectls) > 0:
		return &clientcmd.ClientConfigLoadingRules{Precedence: kubectls}, nil
	case !a.isLinux():
		return nil, refuse("name a manager with --kubeconfig, --context or $KUBECONFIG; only Linux runs a plane of its own")
	}
	return nil, fmt.Errorf("there is no plane in %s; start one with \"slipway up --detach\", or name a manager with --kubeconfig", home)
}
