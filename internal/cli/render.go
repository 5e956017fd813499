package cli

import (
	"encoding/json"
	"iter"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/review"
)

func (a *app) render() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render -f FILE...",
		Short: "Print the Cluster API objects for files, with no plane and no site",
		Long: `Checks the documents as validate does, and prints the Cluster API objects that a
manager would make. Only the cluster ID differs: a manager derives it from the
stored object's UID.`,
		Example: `  slipway render -f site.yaml -f cluster.yaml`,
		Args:    cobra.NoArgs,
	}
	paths, output := documentsFlag(cmd), outputFlag(cmd, "json for one List (default: YAML documents)")
	cmd.RunE = func(*cobra.Command, []string) error {
		reader, err := a.read(*paths, "")
		if err != nil {
			return err
		}
		result, findings := a.judge(reader, false)
		if err := a.showFindings(findings); err != nil {
			return err
		}
		if len(result.Clusters) == 0 {
			return refuse("there is no ManagedCluster to render; add its file with another -f")
		}
		if *output == formatJSON {
			return a.renderList(result.Clusters)
		}
		for object := range rendered(result.Clusters) {
			a.printf("---")
			if err := a.encode(formatYAML, object); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

func (a *app) renderList(clusters []review.Cluster) error {
	var items []json.RawMessage
	for object := range rendered(clusters) {
		item, err := object.MarshalJSON()
		if err != nil {
			return err
		}
		items = append(items, item)
	}
	return a.encode(formatJSON, listOf(items))
}

// rendered holds one cluster's objects at a time, since a fleet's would fill the memory.
func rendered(clusters []review.Cluster) iter.Seq[*unstructured.Unstructured] {
	return func(yield func(*unstructured.Unstructured) bool) {
		for _, cluster := range clusters {
			for _, object := range render.Cluster(client.ObjectKeyFromObject(cluster.Object), cluster.Revision, cluster.Provider) {
				if !yield(object) {
					return
				}
			}
		}
	}
}
