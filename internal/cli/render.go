package cli

import (
	"encoding/json"
	"iter"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
		for object, err := range rendered(result.Clusters) {
			if err != nil {
				return err
			}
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
	for object, err := range rendered(clusters) {
		if err != nil {
			return err
		}
		item, err := object.MarshalJSON()
		if err != nil {
			return err
		}
		items = append(items, item)
	}
	return a.encode(formatJSON, listOf(items))
}

// rendered holds one cluster's objects at a time, since a fleet's would fill the memory.
func rendered(clusters []review.Cluster) iter.Seq2[*unstructured.Unstructured, error] {
	return func(yield func(*unstructured.Unstructured, error) bool) {
		for _, cluster := range clusters {
			objects, err := cluster.Renderer().All()
			if err != nil {
				yield(nil, err)
				return
			}
			for _, object := range objects {
				if !yield(object, nil) {
					return
				}
			}
		}
	}
}
