package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

func (a *app) clusterKubeconfig() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "kubeconfig CLUSTER",
		Short:             "Print an administrator's kubeconfig for a cluster",
		Long:              `Prints a kubeconfig with full rights in the cluster. Keep it where only you can read it.`,
		Example:           `  (umask 077; slipway kubeconfig demo > demo.kubeconfig)`,
		ValidArgsFunction: a.completeOne(v1.KindManagedCluster),
	}
	output := outputFlag(cmd, "format of the kubeconfig (default: yaml)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, cluster, err := a.namedCluster(cmd.Context(), args)
		if err != nil {
			return err
		}
		// The Secret's name and key are part of Cluster API's contract.
		var secret corev1.Secret
		err = m.Get(cmd.Context(), client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Name + "-kubeconfig"}, &secret)
		if apierrors.IsNotFound(err) {
			_, message := stateOf(cluster)
			return fmt.Errorf("cluster %s has no kubeconfig yet: %s", cluster.Name, finding.Printable(message))
		} else if err != nil {
			return err
		}
		kubeconfig, err := yaml.YAMLToJSON(secret.Data["value"])
		if err != nil {
			// The parser's message could quote a key.
			return fmt.Errorf("the Secret %s does not hold a kubeconfig", secret.Name)
		}
		return a.encode(*output, json.RawMessage(kubeconfig))
	}
	return cmd
}
