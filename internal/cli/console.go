package cli

import (
	"bufio"
	"context"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/console"
	"github.com/slipway-k8s/slipway/internal/finding"
)

func (a *app) console() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Serve a web page of the fleet, on this host only",
		Long: `Prints a link that lets one browser in, once; Enter prints another. The page
shows clusters, sites and versions, and creates, scales, upgrades and approves
with the rights of your kubeconfig. It shows every namespace that you may read,
or only that of -n.

It listens on loopback. From another host, forward the same port with SSH.`,
		Example: `  slipway console
  slipway console --kubeconfig team.kubeconfig
  ssh -t -L 8800:127.0.0.1:8800 manager slipway console --port 8800`,
		Args: cobra.NoArgs,
	}
	port := cmd.Flags().Uint16("port", 0, "`port` on 127.0.0.1 (default: any that is free)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.runConsole(cmd.Context(), *port) }
	return cmd
}

func (a *app) runConsole(ctx context.Context, port uint16) error {
	// A browser leaves the default port out of the Host and Origin that the console checks.
	if port == 80 {
		return refuse("the console cannot use port 80; choose another --port, or leave it out")
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	options := console.Options{Manager: m.Manager, OneNamespace: a.namespace != ""}
	if options.Catalogue, err = a.localCatalogue(); err != nil {
		return err
	}
	if options.User, err = m.User(ctx); err != nil {
		return fmt.Errorf("asking the manager who you are: %w", err)
	}
	if options.Simulated, err = m.IsSimulated(); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return refuse("%v; choose another --port, or leave it out", err)
	}
	defer listener.Close()
	server, err := console.New(listener.Addr().(*net.TCPAddr).AddrPort(), options)
	if err != nil {
		return err
	}

	ctx, stop := interruptible(ctx)
	defer stop()
	a.sayf("The console acts as %s at %s. This link works once, within %.0f minutes:", finding.Printable(options.User), m.Config.Host, console.LinkLifetime.Minutes())
	a.printf("%s", server.Link())
	a.sayf("Enter prints another. Ctrl-C stops the console.")
	ignoreBackgroundReads()
	go func() {
		for lines := bufio.NewScanner(a.Stdin); lines.Scan(); {
			a.printf("%s", server.Link())
		}
	}()
	return server.Serve(ctx, listener)
}
