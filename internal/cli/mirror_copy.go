package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/mirror"
)

func (a *app) mirrorPush() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push",
		Short: "Copy what the list has from its origins to the mirror",
		Long: `Copies all that "mirror list" shows, with the logins of "docker login". What the
mirror has already is left alone, so it is safe to repeat.`,
		Example: `  slipway mirror push -f site.yaml -f stack.yaml -f cluster.yaml`,
		Args:    cobra.NoArgs,
	}
	o := a.mirrorCommand(cmd, func(ctx context.Context, o *mirrorOptions, _ []string) error {
		needs, err := a.mirrorNeeds(ctx, o, toTarget)
		if err != nil {
			return err
		}
		return a.pushTo(ctx, o, needs.target, needs.source, needs.items)
	})
	o.addListFlags(cmd)
	o.addTargetFlags(cmd)
	o.addCopyFlags(cmd)
	return cmd
}

func (a *app) pushTo(ctx context.Context, o *mirrorOptions, target egress.Settings, from mirror.Source, items []mirror.Item) error {
	if err := mirror.Clash(items, target); err != nil {
		return refuse("%v", err)
	}
	outcomes, err := o.open(target).Push(ctx, from, items, a.copyOptions(o, len(items)))
	return a.reportCopy(o, target.Mirror, outcomes, err)
}

func (a *app) mirrorSave() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "save BUNDLE",
		Short: "Copy what the list has into one file",
		Long: `Writes all that "mirror list" shows as an OCI layout in a tar file, to carry to
a closed site. Until it is whole the file is BUNDLE.partial, from which a later
run goes on.`,
		Example: `  slipway mirror save june.tar -f site.yaml -f stack.yaml -f cluster.yaml
  slipway mirror save july.tar --since june.tar -f fleet/`,
		Args: cobra.ExactArgs(1),
	}
	since := cmd.Flags().String("since", "", "leave out the blobs of this earlier `bundle`, and of those before it")
	o := a.mirrorCommand(cmd, func(ctx context.Context, o *mirrorOptions, args []string) error {
		if _, err := os.Lstat(args[0]); err == nil {
			return refuse("%s exists; choose another name, or delete it", finding.Printable(args[0]))
		}
		if info, err := os.Stat(filepath.Dir(args[0])); err != nil || !info.IsDir() {
			return refuse("there is no folder %s; make it first", finding.Printable(filepath.Dir(args[0])))
		}
		if args[0] == "-" {
			return refuse("a bundle cannot be written to a pipe; name a file")
		}
		var earlier *mirror.Bundle
		if *since != "" {
			var err error
			if earlier, err = openBundle(*since); err != nil {
				return err
			}
			defer func() { _ = earlier.Close() }()
		}
		needs, err := a.mirrorNeeds(ctx, o, toNowhere)
		if err != nil {
			return err
		}
		outcomes, err := needs.source.Save(ctx, args[0], needs.items, earlier, a.copyOptions(o, len(needs.items)))
		return a.reportCopy(o, args[0], outcomes, err)
	})
	o.addListFlags(cmd)
	o.addCopyFlags(cmd)
	return cmd
}

func openBundle(name string) (*mirror.Bundle, error) {
	bundle, err := mirror.OpenBundle(name)
	if err != nil {
		return nil, refuse("%s", finding.Printable(err.Error()))
	}
	return bundle, nil
}

func (a *app) mirrorLoad() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load BUNDLE",
		Short: "Copy a bundle to the mirror",
		Long: `Copies what "mirror save" wrote, and needs nothing from outside. Every blob is
checked against its digest, and a tag is written only when all of it is there.`,
		Example: `  slipway mirror load june.tar -f site.yaml
  slipway mirror load june.tar --mirror registry.example.org/cache`,
		Args: cobra.ExactArgs(1),
	}
	o := a.mirrorCommand(cmd, func(ctx context.Context, o *mirrorOptions, args []string) error {
		bundle, err := openBundle(args[0])
		if err != nil {
			return err
		}
		defer func() { _ = bundle.Close() }()
		var sites []*v1.Site
		if o.to == "" || len(*o.paths) > 0 {
			if sites, err = a.mirrorSites(ctx, o); err != nil {
				return err
			}
		}
		target, err := o.requireTarget(sites)
		if err != nil {
			return err
		}
		return a.pushTo(ctx, o, target, bundle, bundle.Items)
	})
	o.addTargetFlags(cmd)
	o.addCopyFlags(cmd)
	return cmd
}
