package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (a *app) site() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "site",
		Short: "Log in to sites and check them",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.siteLogin(), a.siteCheck())
	return cmd
}

// siteReport is the output of "site check -o".
type siteReport struct {
	Site string `json:"site"`
	// Passed is false if anything failed or was not checked.
	Passed   bool         `json:"passed"`
	Findings finding.List `json:"findings"`
}

func (a *app) siteCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [SITE]",
		Short: "Have the manager check a Site and its images against the real thing",
		Long: `Has the manager ask the real site about everything that a Site and its
NodeImages name. Each missing privilege comes with the commands that grant it.
Nothing is changed. The exit code is 2 if a check failed, and 1 if one could not run.`,
		Example: `  slipway site check pve
  slipway site check -f site.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeOne(v1.KindSite),
	}
	paths := filesFlag(cmd, "take the Site from this file, folder or - and not from the manager; repeatable")
	output := outputFlag(cmd, "print the findings as data")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.runSiteCheck(cmd.Context(), cmp.Or(args...), *paths, *output)
	}
	return cmd
}

func (a *app) runSiteCheck(ctx context.Context, name string, paths []string, output format) error {
	_, known, err := a.sitesAndImages(ctx, paths)
	if err != nil {
		return err
	}
	at, err := chooseSite(known.Set.Sites, name, "name")
	if err != nil {
		return err
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	set := &spec.Set{Sites: []*v1.Site{at}, Images: imagesAt(known, at)}
	for _, object := range set.Objects() {
		// The items of a list come without their kind.
		object.GetObjectKind().SetGroupVersionKind(v1.GroupVersion.WithKind(spec.Ref(object).Kind))
	}
	answer, err := m.ask(ctx, set)
	if err != nil {
		return err
	}
	findings := orEmpty(known.With(answer.Findings))
	report := siteReport{Site: at.Name, Passed: !findings.Refused() && findings.Unchecked() == nil, Findings: findings}
	if output != "" {
		if err := a.encode(output, report); err != nil {
			return err
		}
	}
	if err := a.showFindings(findings); err != nil {
		return err
	}
	if !report.Passed {
		return errors.New(finding.Count(len(findings.Unchecked()), "check") + " could not run")
	}
	if output == "" {
		a.printf("%s passed its checks, with %s", label(spec.Ref(at)), finding.Count(len(set.Images), "image"))
	}
	return nil
}

func imagesAt(known *spec.Reader, at *v1.Site) []*v1.NodeImage {
	return slices.DeleteFunc(slices.Clone(known.Set.Images), func(image *v1.NodeImage) bool { return image.Spec.Site != at.Name })
}

// refuseProblem makes a refusal of what a site says is wrong with the input.
func refuseProblem(err error) error {
	if problem, ok := errors.AsType[site.Problem](err); ok {
		return refuse("%s\n  fix: %s", finding.Printable(problem.What), finding.Printable(problem.Cure))
	}
	return err
}
