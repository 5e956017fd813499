package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/logs"
	"github.com/slipway-k8s/slipway/internal/plane"
)

type upOptions struct {
	detach, background, simulate bool
	listen, metrics              string
	logFormat                    logs.Format
	sans                         []string
}

func (a *app) up() *cobra.Command {
	var o upOptions
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start the management plane",
		Long: `Starts etcd, the API server and the controllers, all from this binary, and
restarts any that dies. Clusters keep running while the plane is down.

Everything listens on loopback. --listen opens the API server alone. It and
--san are remembered; "--listen 127.0.0.1" closes the plane again.
--metrics and --log-format are remembered too; "--metrics off" serves none again.

With --simulate, a new plane makes no real machine and needs no root or image:
Cluster API runs as ever, over a simulator. A plane is simulated or real for life.`,
		Example: `  slipway up --detach
  SLIPWAY_HOME=~/rehearsal slipway up --detach --simulate
  slipway up --listen 0.0.0.0:6443 --san manager.example.org`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runUp(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.BoolVarP(&o.detach, "detach", "d", false, "return once the plane is ready, and leave it running")
	flags.BoolVar(&o.simulate, "simulate", false, "make a plane whose machines are all simulated")
	flags.StringVar(&o.listen, "listen", "", "`address` for the API server: an IP address, with or without a port")
	flags.StringSliceVar(&o.sans, "san", nil, "further `name` or IP address for the API server's certificate; repeatable")
	flags.StringVar(&o.metrics, "metrics", "", "serve Prometheus metrics, with TLS and a token, at this `address`: a port on loopback, IP:PORT, or off")
	flags.Var(&o.logFormat, "log-format", "form of the parts' logs (default: text)")
	flags.BoolVar(&o.background, "background", false, "this is the process that --detach started")
	_ = flags.MarkHidden("background")
	return cmd
}

func (a *app) runUp(ctx context.Context, o upOptions) error {
	exposure, err := plane.ParseExposure(o.listen, o.sans)
	if err != nil {
		return err
	}
	monitoring, err := plane.ParseMonitoring(o.metrics, o.logFormat)
	if err != nil {
		return err
	}
	options := plane.Options{Exposure: exposure, Monitoring: monitoring, Simulate: o.simulate, Events: io.Discard, OnReady: func(plane.Status) {}}
	home, err := a.home()
	if err != nil {
		return err
	}
	if o.detach {
		return a.upDetached(ctx, home, options, o)
	}
	// Closing the terminal stops the plane in order, unless nohup says to ignore it.
	ctx, stop := interruptible(ctx, slices.DeleteFunc([]os.Signal{syscall.SIGHUP}, signal.Ignored)...)
	defer stop()
	if !o.background {
		options.Events, options.OnReady = a.Stderr, func(status plane.Status) {
			a.announce("is ready", status)
			a.sayf("Stop it with Ctrl-C or \"slipway down\".")
		}
	}
	return home.Run(ctx, options)
}

func (a *app) upDetached(ctx context.Context, home plane.Home, options plane.Options, o upOptions) error {
	status, err := home.Status()
	if err != nil {
		return err
	}
	if !status.Running {
		args := []string{"up", "--background", "--listen=" + o.listen, "--metrics=" + o.metrics, "--simulate=" + strconv.FormatBool(o.simulate)}
		if o.logFormat != "" {
			args = append(args, "--log-format="+string(o.logFormat))
		}
		for _, san := range o.sans {
			args = append(args, "--san="+san)
		}
		if status, err = home.Detach(ctx, args); err == nil {
			a.announce("is ready", status)
			return nil
		}
		// Unless another "up" won the lock in the same moment, that is a failure.
		if !errors.As(err, new(*plane.ExitError)) || !home.InUse() {
			return err
		}
	}

	if status, err = home.AwaitReady(ctx); err != nil {
		return err
	}
	config, err := home.Config()
	if err != nil {
		return err
	}
	if err := home.CheckSimulate(config, o.simulate); err != nil {
		return err
	}
	if options.Exposure.Changes(config) {
		return refuse("the plane is already running with another --listen or --san; run \"slipway down\" first")
	}
	if options.Monitoring.Changes(config) {
		return refuse("the plane is already running with another --metrics or --log-format; run \"slipway down\" first")
	}
	a.announce("is already running", status)
	return nil
}

func (a *app) announce(state string, status plane.Status) {
	a.sayf("The plane %s at %s. Its kubeconfig is %s.", state, status.Server, status.Kubeconfig)
	if status.Simulated {
		a.sayf("It is simulated: none of its machines is real.")
	}
}
