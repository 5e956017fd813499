package cli

import (
	"cmp"
	"os"
	"runtime"

	"github.com/spf13/cobra"
)

func (e Env) isLinux() bool { return cmp.Or(e.OS, runtime.GOOS) == "linux" }

// linuxOnly makes a command say so elsewhere, in the list of commands and when it is run.
func (a *app) linuxOnly(cmd *cobra.Command) *cobra.Command {
	if !a.isLinux() {
		cmd.Short += " (Linux only)"
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			return refuse("%q needs Linux; run it on the manager's host, and use this slipway with --kubeconfig", cmd.CommandPath())
		}
	}
	return cmd
}

// getenv also knows $HOME on Windows, which has another name for it.
func getenv(name string) string {
	value := os.Getenv(name)
	if name == "HOME" && value == "" {
		value, _ = os.UserHomeDir()
	}
	return value
}
