package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/mirror"
)

// mirrorList is the output of "mirror list -o".
type mirrorList struct {
	Items []listedItem `json:"items"`
}

type listedItem struct {
	mirror.Item
	// InMirror is empty without a mirror.
	InMirror string `json:"inMirror,omitempty"`
}

func (a *app) mirrorList() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the images, charts and releases that clusters need",
		Long: `Derives the list from what the Stack and the clusters render. It fetches each
chart and provider release, and asks each patch's own kubeadm.

Without -f, it is of all that the manager holds. Files with no Site in them are
resolved against the manager, so a planned upgrade has every step's images.`,
		Example: `  slipway mirror list -f site.yaml -f stack.yaml -f cluster.yaml`,
		Args:    cobra.NoArgs,
	}
	o := a.mirrorCommand(cmd, func(ctx context.Context, o *mirrorOptions, _ []string) error {
		needs, err := a.mirrorNeeds(ctx, o, toName)
		if err != nil {
			return err
		}
		list, rows := mirrorList{Items: []listedItem{}}, [][]string{{"KIND", "NAME", "FOR"}}
		for _, item := range needs.items {
			listed := listedItem{Item: item}
			if needs.target.Mirror != "" {
				listed.InMirror = item.In(needs.target)
			}
			list.Items, rows = append(list.Items, listed), append(rows, []string{string(item.Kind), item.Name, strings.Join(item.For, ",")})
		}
		if *o.output != "" {
			return a.encode(*o.output, list)
		}
		a.printTable(rows)
		return nil
	})
	o.addListFlags(cmd)
	o.addTargetFlags(cmd)
	return cmd
}

func (a *app) mirrorCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "List what the mirror lacks",
		Long: `Asks the mirror for all that "mirror list" shows, and exits 2 if anything is
missing. It reads charts and releases from the mirror, so it works at a closed site.`,
		Example: `  slipway mirror check -f site.yaml -f stack.yaml -f cluster.yaml`,
		Args:    cobra.NoArgs,
	}
	o := a.mirrorCommand(cmd, func(ctx context.Context, o *mirrorOptions, _ []string) error {
		needs, err := a.mirrorNeeds(ctx, o, toCheck)
		if err != nil {
			return err
		}
		outcomes, err := o.open(needs.target).Check(ctx, needs.items, mirror.Options{})
		if err != nil {
			return err
		}
		rows := [][]string{{"KIND", "MISSING", "FOR"}}
		for _, outcome := range outcomes {
			if !outcome.Present {
				rows = append(rows, []string{string(outcome.Kind), outcome.Name, strings.Join(outcome.For, ",")})
			}
		}
		if *o.output != "" {
			err = a.encode(*o.output, copied{orEmpty(outcomes)})
		} else if len(rows) > 1 {
			a.printTable(rows)
		}
		switch all := finding.Count(len(outcomes), "item"); {
		case err != nil:
			return err
		case len(rows) > 1:
			return refuse(`%s lacks %d of %s; run "slipway mirror push", or save and load`, needs.target.Mirror, len(rows)-1, all)
		case needs.incomplete:
			return refuse("%s has all %s that could be listed; mend the errors above for the rest", needs.target.Mirror, all)
		default:
			a.sayf("%s has all %s.", needs.target.Mirror, all)
			return nil
		}
	})
	o.addListFlags(cmd)
	o.addTargetFlags(cmd)
	return cmd
}
