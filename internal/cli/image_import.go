package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/image"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type importOptions struct {
	site    string
	paths   *[]string
	output  *format
	request image.Request
}

func (a *app) imageImport() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import FILE|URL",
		Short: "Put a prebuilt node image into a cloud",
		Long: `Imports a qcow2 or raw disk into OpenStack or Proxmox, or an OVA into vSphere.
The file may be compressed with xz, zstd, gzip or bzip2. Its checksum is verified,
and its Kubernetes, system and architecture are read from inside, before anything
is uploaded. A file that the site already has is not imported again.

It calls the cloud from here, with the manager's credentials, and registers the
result there as a NodeImage. With -f the Site comes from files, and the NodeImage
is printed, unless the files already have it.`,
		Example: `  slipway image import ubuntu-2404-kube-v1.35.9.qcow2 --site pve
  slipway image import https://images.example.org/node.raw.xz --sha256 SUM -f site.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runImageImport(cmd.Context(), args[0], o) },
	}
	o.paths = filesFlag(cmd, "take the Site from this file, folder or - and not from the manager; repeatable")
	o.output = outputFlag(cmd, "print the NodeImage as data")
	flags, declared := cmd.Flags(), &o.request.Declared
	flags.StringVar(&o.site, "site", "", "name of the Site (default: the only one)")
	flags.StringVar(&o.request.SHA256, "sha256", "", "`checksum` of the file as it is given; required for a URL")
	flags.StringVar(&declared.Ref, "ref", "", "the image's `name` at the site (default: OS-kube-vVERSION-CHECKSUM)")
	flags.StringVar(&declared.Version, "version", "", "Kubernetes minor or patch that the image must hold (default: what is inside)")
	flags.StringVar(&declared.OS, "os", "", "system that it must hold: "+strings.Join(spec.Systems(), ", ")+" (default: what is inside)")
	flags.StringVar(&declared.Arch, "arch", "", "amd64 or arm64 (default: what is inside)")
	flags.StringVar(&o.request.WorkDir, "work-dir", "", "`folder` for the download and the unpacked image (default: slipway/imports in the user's cache)")
	_ = cmd.MarkFlagDirname("work-dir")
	_ = cmd.RegisterFlagCompletionFunc("site", a.completeOne(v1.KindSite))
	return cmd
}

func (a *app) runImageImport(ctx context.Context, source string, o importOptions) error {
	request, err := a.importRequest(source, o.request)
	if err != nil {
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
	if err := holdToDeclared(&request, declared); err != nil {
		return err
	}
	result, err := a.importImage(ctx, at, request)
	if err != nil {
		return err
	}

	object := nodeImageAt(at.Name, v1.NodeImageSpec{Ref: result.Ref, Version: result.Version, OS: result.OS, Arch: result.Arch})
	done := fmt.Sprintf("%s, with Kubernetes %s (%s), is imported", result.Ref, result.Version, trustOf(result.Verified))
	if result.Existed {
		done = fmt.Sprintf("%s, with Kubernetes %s (%s), was already at the site", result.Ref, result.Version, trustOf(result.Verified))
	}
	if i := slices.IndexFunc(declared, func(other *v1.NodeImage) bool { return other.Spec.Ref == result.Ref }); i >= 0 {
		if object.Name, object.Spec.Source = declared[i].Name, declared[i].Spec.Source; spec.DefaultImage(declared[i].Spec) != spec.DefaultImage(object.Spec) {
			return fmt.Errorf("%s, but %s declares something else of it; delete that, and run this again", done, label(spec.Ref(object)))
		}
		a.sayf("%s, and %s declares it.", done, label(spec.Ref(object)))
	} else if m == nil {
		a.sayf("%s. Add this document to your files:", done)
		return a.encode(*o.output, object)
	} else if _, err := m.Store(ctx, object); err != nil {
		return err
	} else {
		a.sayf("%s, and is registered as %s.", done, label(spec.Ref(object)))
	}
	if *o.output != "" {
		return a.encode(*o.output, object)
	}
	return nil
}

func trustOf(verified bool) string {
	if verified {
		return "verified"
	}
	return "declared"
}

// importRequest checks the flags.
func (a *app) importRequest(source string, request image.Request) (image.Request, error) {
	var findings finding.List
	r, declared := findings.About(v1.ObjectRef{}), request.Declared
	if strings.Contains(source, "://") {
		request.URL = source
		spec.ValidateSourceURL(r, source)
	} else {
		request.Path = source
	}
	// As registries, Windows and a line of sha256sum spell it.
	request.SHA256, _, _ = strings.Cut(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(request.SHA256)), "sha256:"), " ")
	if request.URL != "" || request.SHA256 != "" {
		spec.ValidateSourceChecksum(r.Field("--sha256"), request.SHA256)
	}
	if declared.Ref != "" {
		spec.ValidateImportedRef(r.Field("--ref"), declared.Ref)
	}
	if declared.OS != "" && !slices.Contains(spec.Systems(), declared.OS) {
		r.Field("--os").Error(finding.Quote(declared.OS)+" is not a known system", finding.Pick(declared.OS, spec.Systems()))
	}
	if !slices.Contains([]string{"", "amd64", "arm64"}, declared.Arch) {
		r.Field("--arch").Error(finding.Quote(declared.Arch)+" is not a known architecture", "give amd64 or arm64")
	}
	if request.WorkDir == "" {
		// The folder for temporary files is often in memory.
		cache := cmp.Or(a.Getenv("XDG_CACHE_HOME"), filepath.Join(cmp.Or(a.Getenv("HOME"), os.TempDir()), ".cache"))
		request.WorkDir = filepath.Join(cache, "slipway", "imports")
	}
	return request, cmp.Or(checkVersionFlag(declared.Version), a.showFindings(findings))
}

// holdToDeclared makes the import answer to the NodeImage that has its ref or its checksum.
func holdToDeclared(request *image.Request, images []*v1.NodeImage) error {
	asked := request.Declared
	for _, object := range images {
		has := spec.DefaultImage(object.Spec)
		if has.Ref != asked.Ref && (asked.Ref != "" || request.SHA256 == "" || has.Source.SHA256 != request.SHA256) {
			continue
		}
		wanted, _ := spec.ParseVersion(cmp.Or(asked.Version, has.Version))
		if version, _ := spec.ParseVersion(has.Version); !wanted.Allows(version) || cmp.Or(asked.OS, has.OS) != has.OS || cmp.Or(asked.Arch, has.Arch) != has.Arch {
			return refuse("%s declares %s to hold %s with Kubernetes %s for %s, and the flags differ; leave them out, or give another --ref",
				label(spec.Ref(object)), finding.Printable(has.Ref), has.OS, has.Version, has.Arch)
		}
		request.Declared, request.SHA256 = has, cmp.Or(request.SHA256, has.Source.SHA256)
		break
	}
	return nil
}

// imagesOf returns nil for a site that is no cloud.
func (a *app) imagesOf(at *v1.Site) image.Open {
	provider, settings := a.providers.For(&at.Spec)
	importer, ok := provider.(site.ImageImporter)
	if !ok {
		return nil
	}
	return func(ctx context.Context) (site.ImageStore, error) {
		m, err := a.connect()
		if err != nil {
			return nil, err
		}
		return importer.OpenImages(ctx, a.providers.Login(at, m.readSecret), settings)
	}
}

func (a *app) importImage(ctx context.Context, at *v1.Site, request image.Request) (image.Result, error) {
	open := a.imagesOf(at)
	if open == nil {
		return image.Result{}, refuse("site %s is no cloud, and takes no imports; run: %s", finding.Quote(at.Name), spec.BuildCommand(at.Name, "VERSION"))
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	display, every := a.newProgress(), 10*time.Second
	if _, live := terminal(a.Stderr); live {
		every = 250 * time.Millisecond
	}
	var findings finding.List
	request.Authorities = at.Spec.CABundle
	result, err := image.Import(ctx, &findings, open, request, image.Lines(every, func(line string) { display.show([][]string{{finding.Printable(line)}}) }))
	if refused := a.showFindings(findings); refused != nil {
		return result, refused
	}
	switch problem, hasCure := errors.AsType[site.Problem](err); {
	case err != nil && ctx.Err() != nil:
		return result, ctx.Err()
	case errors.As(err, new(image.Refusal)):
		return result, refuseProblem(err)
	case hasCure:
		return result, fmt.Errorf("%s\n  fix: %s", finding.Printable(problem.What), finding.Printable(problem.Cure))
	}
	return result, err
}
