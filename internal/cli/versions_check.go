package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

// pinsVerdict is the output of "versions check -o".
type pinsVerdict struct {
	verdict
	Components []v1.Pin `json:"components"`
}

// pinsCheck is one run of "versions check".
type pinsCheck struct {
	catalogue *versions.Catalogue
	// before is what --from gave.
	before, pins versions.Pins
	findings     finding.List
}

func (a *app) versionsCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [NAME@VERSION... | -f FILE]",
		Short: "Check that versions fit together",
		Long: `Checks the named pins, or a Stack in a file, or with neither the manager: its
Stack, or else the providers that clusterctl installed. A Stack that does not
pin cluster-api has the built-in one.

What cannot work is an error, and exits with 2. Undeclared pairs, ends of life,
known defects and an old catalogue are warnings.`,
		Example: `  slipway versions check cluster-api@v1.12.11 proxmox@v0.9.1 ipam-in-cluster@v1.1.1
  slipway versions check -f stack.yaml --from cluster-api@v1.10.10
  slipway versions check --kubeconfig management.yaml`,
		ValidArgsFunction: a.completeComponents,
	}
	paths := filesFlag(cmd, "a file or folder with a Stack, or - for standard input; repeatable")
	from := cmd.Flags().StringArray("from", nil, "also check that one upgrade leads here from these `NAME@VERSION,...`")
	output := outputFlag(cmd, "print the pins and findings as data")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var c pinsCheck
		if c.before, err = parseComponents(*from); err != nil {
			return err
		}
		if c.catalogue, err = a.localCatalogue(); err != nil {
			return err
		}
		if err := a.checkPins(cmd.Context(), &c, args, *paths); err != nil {
			return err
		}
		explained := c.catalogue.Explain(c.pins)
		if *output != "" {
			return a.encodeVerdict(*output, pinsVerdict{verdict{Valid: !c.findings.Refused(), Findings: orEmpty(c.findings)}, orEmpty(explained)}, c.findings)
		}
		if err := a.showFindings(c.findings); err != nil {
			return err
		}
		if err := a.printSolution("", explained); err != nil {
			return err
		}
		a.sayf("No errors in %s; %s.", finding.Count(len(c.pins), "pin"), finding.Count(len(c.findings), "warning"))
		return nil
	}
	return cmd
}

func (a *app) checkPins(ctx context.Context, c *pinsCheck, args, paths []string) (err error) {
	switch {
	case len(args) > 0 && len(paths) > 0:
		return refuse("pins come from the arguments or from -f, not both; leave one out")
	case len(args) > 0:
		if c.pins, err = parseComponents(args); err == nil {
			c.judge(c.catalogue.Check, unplaced(&c.findings))
		}
		return err
	case len(paths) == 0:
		return a.checkManager(ctx, c)
	}
	reader, err := a.read(paths, "")
	if err != nil {
		return err
	}
	switch stacks := reader.Set.Stacks; {
	case len(stacks) == 1:
		c.judgeStack(stacks[0])
	case len(stacks) > 1:
		return refuse("there are %d Stacks, and a manager has one; check each by itself", len(stacks))
	case !reader.Findings.Refused():
		return refuse(`there is no Stack among the documents; "slipway versions solve -o yaml" writes one`)
	}
	c.findings = reader.With(c.findings)
	return nil
}

func (c *pinsCheck) judgeStack(object *v1.Stack) {
	c.pins = stack.State{BuiltIn: buildinfo.Read().ClusterAPI}.PinsOf(object.Spec)
	report := c.findings.About(spec.Ref(object)).Field("spec.components")
	c.judge(c.catalogue.Check, func(component string) finding.Report { return report.Field(component).Field("version") })
}

type placer = func(component string) finding.Report

func (c *pinsCheck) judge(check func(placer, versions.Pins, string), at placer) {
	check(at, c.pins, utcDate())
	// The old pins are not judged, but a slip in one must not pass for a legal upgrade.
	for _, name := range slices.Sorted(maps.Keys(c.before)) {
		report := c.findings.About(v1.ObjectRef{}).Field("--from")
		if problem, cure := c.catalogue.PinProblem(name, c.before[name]); problem != "" {
			report.Error(problem, cure)
		} else if _, kept := c.pins[name]; !kept {
			report.Warn("not checked: the upgrade of "+name+", which has no new pin", "add one, or leave it out of --from")
		}
	}
	c.catalogue.CheckStep(at, c.before, c.pins)
}

// unplaced is for pins that are in no file or object. Each finding names its component.
func unplaced(findings *finding.List) placer {
	return func(string) finding.Report { return findings.About(v1.ObjectRef{}) }
}
