package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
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
	// Verified says that an import read the version from the kubelet inside. Otherwise it is only declared.
	Verified bool `json:"verified"`
	// Clusters names those that use it, as NAMESPACE/NAME.
	Clusters []string `json:"clusters"`
}

func (a *app) imageList() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List a site's images, and the Kubernetes in each",
		Long: `Lists the images that a cloud has, with the Kubernetes version that each one's
properties, tags or name give, and which of those it came from. It calls the cloud from
here, with the manager's credentials, and so needs the right to read them.
KUBELET is "verified" where an import read that version from inside the image.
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
		rows := [][]string{{"REF", "KUBERNETES", "EVIDENCE", "OS", "LOCATION", "NODEIMAGE", "KUBELET", "CLUSTERS"}}
		for _, image := range images {
			rows = append(rows, []string{
				image.Ref, cmp.Or(image.Version, "unknown"), image.Evidence, cmp.Or(image.OS, "unknown"),
				cmp.Or(image.Location, "-"), cmp.Or(strings.Join(image.NodeImages, ","), "-"),
				trustOf(image.Verified), cmp.Or(strings.Join(image.Clusters, ","), "-"),
			})
		}
		a.printTable(rows)
		return nil
	}
	return cmd
}

func (a *app) listImages(ctx context.Context, name string, paths []string) (images []listedImage, _ error) {
	m, known, err := a.sitesAndImages(ctx, paths)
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
		if m, err = a.connect(); err != nil {
			return nil, err
		}
		if found, err = cloud.Images(ctx, a.providers.Login(at, m.readSecret)); err != nil {
			return nil, fmt.Errorf("the images were not listed: %s", finding.Printable(err.Error()))
		}
		unfound = "declared, and not at the site"
	}
	verified, err := a.verifiedImages(ctx, at)
	if err != nil {
		return nil, fmt.Errorf("the images were not listed: %s", finding.Printable(err.Error()))
	}
	var revisions v1.ClusterRevisionList
	if m != nil {
		if err := m.List(ctx, &revisions); apierrors.IsForbidden(err) {
			a.sayf("Which clusters use the images is not shown, since you may not list those of all namespaces.")
		} else if err != nil {
			return nil, err
		}
	}
	declared := imagesAt(known, at)
	for _, image := range declared {
		if own := spec.DefaultImage(image.Spec); !slices.ContainsFunc(found, func(other site.FoundImage) bool { return other.Is(own.Ref) }) {
			found = append(found, site.FoundImage{Ref: own.Ref, Version: own.Version, OS: own.OS, Evidence: unfound})
		}
	}
	for _, image := range found {
		its := slices.DeleteFunc(slices.Clone(declared), func(other *v1.NodeImage) bool { return !image.Is(other.Spec.Ref) })
		var users []string
		for _, object := range its {
			users = append(users, review.Users(spec.Ref(object), revisions.Items)...)
		}
		images = append(images, listedImage{
			Site: at.Name, FoundImage: image, NodeImages: spec.NamesOf(its), Clusters: orEmpty(slices.Compact(slices.Sorted(slices.Values(users)))),
			Verified: slices.ContainsFunc(verified, func(stored site.StoredImage) bool {
				return (stored.Location == image.Location || stored.Location == image.Ref) && stored.Origin.Version == image.Version
			}),
		})
	}
	return images, nil
}

func (a *app) verifiedImages(ctx context.Context, at *v1.Site) ([]site.StoredImage, error) {
	open := a.imagesOf(at)
	if open == nil {
		return nil, nil
	}
	store, err := open(ctx)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	stored, err := store.List(ctx)
	return slices.DeleteFunc(stored, func(image site.StoredImage) bool { return !image.Origin.Verified }), err
}
