package cli

import (
	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// verdict is the output of "validate -o".
type verdict struct {
	Valid    bool         `json:"valid"`
	Findings finding.List `json:"findings"`
}

func (a *app) validate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate -f FILE...",
		Short: "Check files, with no plane and no site",
		Long: `Judges all the documents together, as a manager would that held only these. So
a cluster needs its Site and a NodeImage among them. Every mistake is reported
in one run, with its file, line and cure.`,
		Example: `  slipway validate -f site.yaml -f cluster.yaml`,
		Args:    cobra.NoArgs,
	}
	paths, output := documentsFlag(cmd), outputFlag(cmd, "print the findings as data")
	cmd.RunE = func(*cobra.Command, []string) error {
		reader, err := a.read(*paths, "")
		if err != nil {
			return err
		}
		result, findings := a.judge(reader, false)
		if *output != "" {
			return a.encodeVerdict(*output, verdict{Valid: !findings.Refused(), Findings: orEmpty(findings)}, findings)
		}
		if err := a.showFindings(findings); err != nil {
			return err
		}
		for _, cluster := range result.Clusters {
			a.printf("%s: Kubernetes %s from nodeimage/%s", label(spec.Ref(cluster.Object)), cluster.Revision.Image.Version, cluster.Revision.ImageName)
		}
		a.sayf("No errors in %s. Not checked: the sites themselves, which \"slipway apply\" asks.", finding.Count(len(reader.Set.Objects()), "document"))
		return nil
	}
	return cmd
}

// encodeVerdict prints data that holds findings, and fails if they refuse.
func (a *app) encodeVerdict(as format, value any, findings finding.List) error {
	if err := a.encode(as, value); err != nil || !findings.Refused() {
		return err
	}
	return exitError(exitRefused)
}
