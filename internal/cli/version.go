package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/buildinfo"
)

func (a *app) version() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Show the versions of Slipway and of its built-in parts",
		Args:  cobra.NoArgs,
	}
	output := outputFlag(cmd, "print the versions as data")
	cmd.RunE = func(*cobra.Command, []string) error {
		versions := buildinfo.Read()
		if *output != "" {
			return a.encode(*output, versions)
		}
		a.printTable([][]string{
			{"Slipway", versions.Slipway},
			{"Cluster API", versions.ClusterAPI},
			{"kube-apiserver", cmp.Or(versions.Kubernetes, "only in the build for Linux")},
			{"etcd", cmp.Or(versions.Etcd, "only in the build for Linux")},
			{"Go", versions.Go + " " + versions.Platform},
		})
		return nil
	}
	return cmd
}
