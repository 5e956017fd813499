package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// imageList is the output of "image list -o".
type imageList struct {
	Images []listedImage `json:"images"`
}

type listedImage struct {
	Site string `json:"site"`
	site.FoundImage
	// NodeImages names those that declare it.
	NodeImages []string `json:"nodeImages"`
}

func (a *app) imageList() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List a site's images, and the Kubernetes in each",
		Long: `Lists the images that a cloud has, with the Kubernetes version that each one's
properties, tags or name give, and which of those it came from. It calls the cloud from
here, with the manager's credentials, and so needs the right to read them.
For a site that is no cloud, it lists what NodeImages declare.`,
		Example: `  slipway image list --site pve`,
		Args:    cobra.NoArgs,
	}
	paths := filesFlag(cmd, "take the Site from this file, folder or - and not from the manager; repeatable")
	output, name := outputFlag(cmd, "print the images as data"), cmd.Flags().String("site", "", "name of the Site (default: the only one)")
	_ = cmd.RegisterFlagCompletionFunc("site", a.completeOne(v1.KindSite))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		images, err := a.listImages(cmd.Context(), *name, *paths)
		if err != nil {
			return err
		}
		if *output != "" {
			return a.encode(*output, imageList{orEmpty(images)})
		}
		rows := [][]string{{"REF", "KUBERNETES", "EVIDENCE", "OS", "LOCATION", "NODEIMAGE"}}
		for _, image := range images {
			rows = append(rows, []string{
				image.Ref, cmp.Or(image.Version, "unknown"), image.Evidence, cmp.Or(image.OS, "unknown"),
				cmp.Or(image.Location, "-"), cmp.Or(strings.Join(image.NodeImages, ","), "-"),
			})
		}
		a.printTable(rows)
		return nil
	}
	return cmd
}

func (a *app) listImages(ctx context.Context, name string, paths []string) (images []listedImage, _ error) {
	_, known, err := a.sitesAndImages(ctx, paths)
	if err != nil {
		return nil, err
	}
	at, err := chooseSite(known.Set.Sites, name, "give --site")
	if err != nil {
		return nil, err
	}
	var found []site.FoundImage
	unfound := "declared"
	provider, _ := a.providers.For(&at.Spec)
	if cloud, ok := provider.(site.Cloud); ok {
		m, err := a.connect()
		if err != nil {
			return nil, err
		}
		if found, err = cloud.Images(ctx, a.providers.Login(at, m.readSecret)); err != nil {
			return nil, fmt.Errorf("the images were not listed: %s", finding.Printable(err.Error()))
		}
		unfound = "declared, and not at the site"
	}
	declared := imagesAt(known, at)
	for _, image := range declared {
		if own := spec.DefaultImage(image.Spec); !slices.ContainsFunc(found, func(other site.FoundImage) bool { return other.Is(own.Ref) }) {
			found = append(found, site.FoundImage{Ref: own.Ref, Version: own.Version, OS: own.OS, Evidence: unfound})
		}
	}
	for _, image := range found {
		its := slices.DeleteFunc(slices.Clone(declared), func(other *v1.NodeImage) bool { return !image.Is(other.Spec.Ref) })
		images = append(images, listedImage{Site: at.Name, FoundImage: image, NodeImages: spec.NamesOf(its)})
	}
	return images, nil
}
