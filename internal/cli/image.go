package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (a *app) image() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "image",
		Short: "List, build and import node images",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.imageList(), a.imageBuild(), a.imageImport())
	return cmd
}

type buildOptions struct {
	site    string
	paths   *[]string
	output  *format
	request site.ImageRequest
	cloud   cloudBuild
}

func (a *app) imageBuild() *cobra.Command {
	var o buildOptions
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Build a node image for a site",
		Long: `For a cloud, it runs upstream's image-builder under docker or podman, with the
Site's credentials from the manager. An image that the cloud has is not built again.

For the local site, it builds from the official Kubernetes release, with its
checksums verified, or from a folder of binaries. Every step is cached. Run that
as root on the manager's host.

The Site comes from the manager, and the result is registered there as a
NodeImage. With -f the Site comes from files, and the
NodeImage is printed, unless the files already have it.`,
		Example: `  slipway image build --site pve --version 1.35 --os flatcar --dry-run
  slipway image build --site local --version 1.34.3
  slipway image build -f site.yaml --from ./binaries`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runImageBuild(cmd.Context(), o) },
	}
	o.paths = filesFlag(cmd, "take the Site from this file, folder or - and not from the manager; repeatable")
	o.output = outputFlag(cmd, "print the NodeImage as data")
	flags := cmd.Flags()
	flags.StringVar(&o.site, "site", "", "name of the Site (default: the only one)")
	flags.StringVar(&o.request.Version, "version", "", "Kubernetes minor or patch (default: that of --from, or of the one NodeImage in -f)")
	flags.StringVar(&o.request.From, "from", "", "`folder` of binaries to use in place of the official release")
	flags.StringVar(&o.request.ReleaseURL, "release-url", "", "`URL` of a mirror of the Kubernetes release server")
	flags.StringVar(&o.request.Registry, "registry", "", "`HOST/PREFIX` of a mirror of the Kubernetes image registry")
	flags.StringVar(&o.request.DebianMirror, "debian-mirror", "", "`URL` of a Debian mirror")
	flags.StringVar(&o.cloud.os, "os", "", "for a cloud: ubuntu, rocky or flatcar (default: ubuntu)")
	flags.StringArrayVar(&o.cloud.variables, "var", nil, "for a cloud: one of image-builder's variables, as `NAME=VALUE`; repeatable")
	flags.BoolVar(&o.cloud.dryRun, "dry-run", false, "for a cloud: print what would run, as a shell script")
	_ = cmd.MarkFlagDirname("from")
	_ = cmd.RegisterFlagCompletionFunc("site", a.completeOne(v1.KindSite))
	return cmd
}

func (a *app) runImageBuild(ctx context.Context, o buildOptions) error {
	if err := checkVersionFlag(o.request.Version); err != nil {
		return err
	}
	m, known, err := a.sitesAndImages(ctx, *o.paths)
	if err != nil {
		return err
	}
	at, err := chooseSite(known.Set.Sites, o.site, "give --site")
	if err != nil {
		return err
	}
	declared := imagesAt(known, at)
	if o.request.Version == "" && o.request.From == "" {
		if m != nil || len(declared) != 1 {
			return refuse("say which Kubernetes to build, as in --version 1.34.3")
		}
		if o.request.Version = declared[0].Spec.Version; at.Spec.Local == nil {
			o.cloud.os = cmp.Or(o.cloud.os, declared[0].Spec.OS)
		}
	}

	image, err := a.buildImage(ctx, at, o)
	if err != nil || image == nil {
		return err
	}
	if i := slices.IndexFunc(declared, func(other *v1.NodeImage) bool {
		return spec.DefaultImage(other.Spec) == spec.DefaultImage(image.Spec)
	}); i >= 0 {
		image.Name = declared[i].Name
		a.sayf("%s is built, and already declared.", label(spec.Ref(image)))
	} else if m != nil {
		if _, err := m.Store(ctx, image); err != nil {
			return err
		}
		a.sayf("%s is built and registered.", label(spec.Ref(image)))
	} else {
		a.sayf("The image is built. Add this document to your files:")
		return a.encode(*o.output, image)
	}
	if *o.output != "" {
		return a.encode(*o.output, image)
	}
	return nil
}

// sitesAndImages reads files if there are any. If not, it also returns the manager that it asked.
func (a *app) sitesAndImages(ctx context.Context, paths []string) (*manager, *spec.Reader, error) {
	if len(paths) > 0 {
		reader, err := a.read(paths, "")
		if err != nil {
			return nil, nil, err
		}
		_, findings := a.judge(reader, true)
		return nil, reader, a.showFindings(findings)
	}
	m, err := a.connect()
	if err != nil {
		return nil, nil, err
	}
	var sites v1.SiteList
	var images v1.NodeImageList
	if err := errors.Join(m.List(ctx, &sites), m.List(ctx, &images)); err != nil {
		return nil, nil, err
	}
	known := &spec.Reader{}
	for i := range sites.Items {
		known.Set.Add(&sites.Items[i])
	}
	for i := range images.Items {
		known.Set.Add(&images.Items[i])
	}
	return m, known, nil
}

// chooseSite is told how the command takes a Site's name.
func chooseSite(sites []*v1.Site, name, how string) (*v1.Site, error) {
	i := slices.IndexFunc(sites, func(candidate *v1.Site) bool { return candidate.Name == name })
	switch {
	case len(sites) == 0:
		return nil, refuse("there is no Site; give its file with -f, which \"slipway init\" writes")
	case name == "" && len(sites) == 1:
		return sites[0], nil
	case name == "":
		return nil, refuse("there are several Sites; %s one of: %s", how, finding.Choices(spec.NamesOf(sites)))
	case i < 0:
		return nil, refuse("there is no Site %s; %s", finding.Quote(name), finding.Pick(name, spec.NamesOf(sites)))
	}
	return sites[i], nil
}

func (a *app) buildImage(ctx context.Context, at *v1.Site, o buildOptions) (*v1.NodeImage, error) {
	provider, settings := a.providers.For(&at.Spec)
	if _, ok := provider.(site.Recipes); ok {
		return a.buildInCloud(ctx, at, o)
	}
	if o.cloud.os != "" && o.cloud.os != "debian" || o.cloud.dryRun || len(o.cloud.variables) > 0 {
		return nil, refuse("--os, --var and --dry-run are for a cloud; the local site's images are Debian, and built by Slipway itself")
	}
	request := o.request
	builder, ok := provider.(site.ImageBuilder)
	if !ok {
		return nil, refuse("this Slipway cannot build images for site %s; write a NodeImage for one that the site has", finding.Quote(at.Name))
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	request.Progress = func(line string) { a.sayf("%s", finding.Printable(line)) }
	var findings finding.List
	built, err := builder.BuildImage(ctx, findings.About(v1.ObjectRef{}), settings, request)
	return nodeImageAt(at.Name, built), errors.Join(err, a.showFindings(findings))
}

// nodeImageAt names an image after its site and ref, so that "init" and "image build" agree.
func nodeImageAt(siteName string, image v1.NodeImageSpec) *v1.NodeImage {
	image.Site = siteName
	return &v1.NodeImage{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.KindNodeImage},
		ObjectMeta: metav1.ObjectMeta{Name: siteName + "-" + image.Ref},
		Spec:       image,
	}
}
