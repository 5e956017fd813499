// Package cli is the slipway command. Each command has a file of its own.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/all"
)

// Env is everything that a command takes from its process.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	// OS is a value of GOOS. Default: the one that runs.
	OS string
}

// app is the state that all commands share.
type app struct {
	Env
	providers site.Providers

	kubeconfig, context, namespace string
	// server is the manager's URL, once a command has chosen one.
	server string
}

// Main runs the process's command line and returns its exit code.
func Main() int {
	// Cobra adopts every global flag, and Kubernetes' packages register some.
	pflag.CommandLine = pflag.NewFlagSet(os.Args[0], pflag.ContinueOnError)
	return Run(context.Background(), os.Args[1:], Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: getenv})
}

// interruptible is for work that has to tidy up after Ctrl-C. Anywhere else,
// and the second time here, the signal simply ends the process.
func interruptible(ctx context.Context, also ...os.Signal) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, append(also, os.Interrupt, syscall.SIGTERM)...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, env Env) int {
	a := &app{Env: env, providers: all.Providers()}
	root := a.root()
	root.SetArgs(args)
	root.SetIn(env.Stdin)
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)

	// Whatever goes wrong before a command starts is a mistake in the command line.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = refuse("%s\nRun \"%s --help\" for usage.", strings.TrimSpace(err.Error()), cmd.CommandPath())
	}
	return a.exit(err)
}

// Command returns the command tree, for generating its reference.
func Command() *cobra.Command {
	return (&app{Env: Env{OS: "linux"}, providers: all.Providers()}).root()
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "slipway",
		Short: "Managed Kubernetes for people who own their hardware",
		Long: `Slipway makes Kubernetes clusters from a short file, and keeps them as it says.

Exit codes: 0 is done, 1 is failed, and 2 is refused: bad input or a failed
check, with nothing changed. State is kept in $SLIPWAY_HOME, by default
$XDG_STATE_HOME/slipway or ~/.local/state/slipway.`,
		Example: `  slipway up --detach
  slipway init
  slipway image build -f site.yaml
  slipway apply -f site.yaml -f cluster.yaml --wait`,
		Version:       buildinfo.Read().Slipway,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.kubeconfig, "kubeconfig", "", "kubeconfig of the manager (default: the plane's)")
	flags.StringVar(&a.context, "context", "", "context to use in that kubeconfig")
	flags.StringVarP(&a.namespace, "namespace", "n", "", "namespace of the clusters (default: the context's, or default)")

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"The management plane:", []*cobra.Command{
			a.linuxOnly(a.up()), a.linuxOnly(a.down()), a.linuxOnly(a.status()), a.supportBundle(), a.fault(), a.linuxOnly(a.apiProxy()),
		}},
		{"Keeping and moving the manager:", []*cobra.Command{a.backup(), a.restore(), a.forget(), a.install(), a.linuxOnly(a.move())}},
		{"Files, sites and images:", []*cobra.Command{a.initialize(), a.validate(), a.render(), a.site(), a.image(), a.mirror()}},
		{"Changing clusters:", []*cobra.Command{a.plan(), a.apply(), a.approve(), a.upgrade(), a.scale(), a.replace(), a.pause(), a.resume(), a.delete()}},
		{"Versions and providers:", []*cobra.Command{a.versions(), a.stack()}},
		{"Looking at clusters:", []*cobra.Command{a.get(), a.describe(), a.why(), a.clusterKubeconfig(), a.talosconfig(), a.console()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.version())
	return root
}

// home finds the plane. Acting on it when another manager was named would be a nasty surprise.
func (a *app) home() (plane.Home, error) {
	if a.kubeconfig != "" || a.context != "" {
		return "", refuse("this command acts on the plane in $%s, not on a kubeconfig's; leave out --kubeconfig and --context", plane.HomeVariable)
	}
	home, err := plane.FindHome(a.Getenv)
	if err != nil {
		return "", refuse("%v", err)
	}
	return home, nil
}
