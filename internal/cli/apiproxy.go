package cli

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-k8s/slipway/internal/apiproxy"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
)

func (a *app) apiProxy() *cobra.Command {
	var agent apiproxy.Agent
	cmd := &cobra.Command{
		Use:   "api-proxy --listen ADDRESS:PORT",
		Short: "Carry the manager's connections into tenants' networks",
		Long: `Runs the agent for clusters whose API has no floating IP. Run one as root on each
of OpenStack's network nodes. It passes TLS sessions, unopened, to the API of the
cluster that they name, from inside that network's namespace, and nowhere else.`,
		Example: `  slipway api-proxy login > agent.kubeconfig
  slipway api-proxy --kubeconfig agent.kubeconfig --listen 192.0.2.7:6444`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	listen := flags.String("listen", "", "`address` and port to listen on")
	advertise := flags.String("advertise", "", "`address` and port at which the manager reaches it (default: --listen)")
	flags.StringVar(&agent.Name, "name", "", "`name` that no other agent has (default: the host's)")
	flags.StringVar(&agent.Namespaces, "namespaces", "/run/netns", "`folder` with the host's network namespaces")
	_ = cmd.MarkFlagRequired("listen")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.runAPIProxy(cmd.Context(), &agent, *listen, *advertise)
	}
	cmd.AddCommand(a.apiProxyLogin())
	return cmd
}

func (a *app) runAPIProxy(ctx context.Context, agent *apiproxy.Agent, listen, advertise string) error {
	host, _ := os.Hostname()
	agent.Name, agent.Log = cmp.Or(agent.Name, strings.ToLower(host)), slog.New(slog.NewTextHandler(a.Stderr, nil))
	agent.Advertise, _ = netip.ParseAddrPort(cmp.Or(advertise, listen))
	switch address, _ := netip.ParseAddrPort(listen); {
	case address.Port() == 0:
		return refuse("--listen %s is not an address with a port; write one such as 192.0.2.7:6444", finding.Quote(listen))
	case agent.Advertise.Port() == 0 || agent.Advertise.Addr().IsUnspecified():
		return refuse("the manager could not reach %s; give --advertise one address with a port", finding.Quote(cmp.Or(advertise, listen)))
	case len(validation.IsDNS1123Subdomain(agent.Name)) > 0:
		return refuse("%s is not a legal name; give --name one of lower-case letters, digits, dashes and dots", finding.Quote(agent.Name))
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	if agent.Manager, err = kubernetes.NewForConfig(m.Config); err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
	if err != nil {
		return refuse("%v; free the address, or choose another", err)
	}
	return agent.Run(ctx, listener)
}

func (a *app) apiProxyLogin() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Print a kubeconfig for agents",
		Long:  `Its token can read the routes and announce an agent, and nothing else. All agents may share one.`,
		Args:  cobra.NoArgs,
	}
	life := cmd.Flags().Duration("ttl", 365*24*time.Hour, "`time` until it expires")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.runAPIProxyLogin(cmd.Context(), *life) }
	return cmd
}

func (a *app) runAPIProxyLogin(ctx context.Context, life time.Duration) error {
	if life < 10*time.Minute {
		return refuse("--ttl has to be at least 10m")
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	server, err := a.serverFromOutside(m)
	if err != nil {
		return err
	}
	manager, err := kubernetes.NewForConfig(m.Config)
	if err != nil {
		return err
	}
	issued, err := apiproxy.Login(ctx, manager, life)
	if err != nil {
		return err
	}
	kubeconfig, err := clientcmd.Write(*operate.OneContext("slipway", "api-proxy", apiproxy.Namespace, server, &clientcmdapi.AuthInfo{Token: issued.Token}))
	if err == nil {
		a.sayf("It is for %s, and expires on %s.", server.Server, issued.ExpirationTimestamp.Format(time.DateOnly))
		_, err = a.Stdout.Write(kubeconfig)
	}
	return err
}
