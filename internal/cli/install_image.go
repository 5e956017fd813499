package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/spf13/cobra"
	certutil "k8s.io/client-go/util/cert"

	"github.com/slipway-k8s/slipway/internal/atomicfile"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/incluster/managerimage"
	"github.com/slipway-k8s/slipway/internal/mirror"
)

type installImageOptions struct {
	file, binary, caFile string
	insecure             []string
}

func (a *app) installImage() *cobra.Command {
	var o installImageOptions
	cmd := &cobra.Command{
		Use:   "image HOST/NAME:TAG",
		Short: "Build the manager's container image",
		Long: `Packs this binary as an image, and pushes it with the logins of "docker login".
It needs no Docker and no base image, and one binary always gives one digest.
It prints the name to give to "slipway install --image".`,
		Example: `  slipway install image registry.example.org/slipway:v1
  slipway install image registry.example.org/slipway:v1 --file slipway.tar`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runInstallImage(cmd.Context(), args[0], o) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.file, "file", "", "push nothing, and write this tar `file` for \"ctr -n k8s.io images import\"")
	flags.StringVar(&o.binary, "binary", "", "pack this `file`, a slipway for another platform")
	flags.StringVar(&o.caFile, "ca-file", "", "PEM `file` of more authorities, for the push and for the manager to trust")
	flags.StringSliceVar(&o.insecure, "insecure", nil, "`host` of a registry that may have plain HTTP or any certificate")
	return cmd
}

func (a *app) runInstallImage(ctx context.Context, reference string, o installImageOptions) (err error) {
	if _, err := name.NewTag(reference, name.StrictValidation); err != nil || strings.Contains(reference, "@") {
		return refuse("%s is not a name for an image; write HOST/NAME:TAG", finding.Quote(reference))
	}
	if info, err := os.Stat(filepath.Dir(o.file)); err != nil || !info.IsDir() {
		return refuse("there is no folder %s; make it first", finding.Printable(filepath.Dir(o.file)))
	}
	if info, err := os.Stat(o.file); o.file == "-" || err == nil && !info.Mode().IsRegular() {
		return refuse("%s is not a file; name one", finding.Printable(o.file))
	}
	authorities, err := readCertificates(o.caFile)
	if err != nil {
		return err
	}
	if o.binary == "" {
		if o.binary, err = os.Executable(); err != nil {
			return err
		}
	}
	image, err := managerimage.Build(o.binary, authorities)
	if err != nil {
		return refuse("%v", err)
	}
	digest, err := image.Digest()
	if err != nil {
		return err
	}
	if o.file != "" {
		// An imported image is not known by its digest.
		if err = writeImage(o.file, image, reference); err == nil {
			a.sayf("Wrote %s, whose digest is %s.", o.file, digest)
			a.printf("%s", reference)
		}
		return err
	}
	registry := mirror.Open(egress.Settings{CABundle: string(authorities)}, mirror.Access{Logins: true, Insecure: o.insecure})
	if err = registry.Write(ctx, reference, image); err == nil {
		a.printf("%s@%s", reference, digest)
	}
	return err
}

// readCertificates keeps only those, so that a key in the same file never enters an image.
func readCertificates(file string) ([]byte, error) {
	if file == "" {
		return nil, nil
	}
	certificates, err := certutil.CertsFromFile(file)
	if err != nil {
		return nil, refuse("--ca-file: %v; give a file of PEM certificates", err)
	}
	return certutil.EncodeCertificates(certificates...)
}

func writeImage(file string, image imagev1.Image, reference string) error {
	return atomicfile.Replace(file, 0o644, func(tar *os.File) error { return managerimage.Write(tar, image, egress.FullName(reference)) })
}
