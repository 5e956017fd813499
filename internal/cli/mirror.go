package cli

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/spf13/cobra"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const maxJobs = 128

func (a *app) mirror() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mirror",
		Short: "Fill a closed site's registry with all that its clusters need",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.mirrorList(), a.mirrorPush(), a.mirrorSave(), a.mirrorLoad(), a.mirrorCheck())
	return cmd
}

// mirrorOptions are those that the mirror's commands share.
type mirrorOptions struct {
	paths  *[]string
	output *format
	site   string

	to, from, layout string
	authorities      []string
	insecure         []string
	platformNames    []string
	jobs             int

	also, kubeadms []string
	releaseURL     string

	// These have the authorities and platforms of the flags, once they are read.
	trusted   string
	platforms []imagev1.Platform
}

func (a *app) mirrorCommand(cmd *cobra.Command, run func(context.Context, *mirrorOptions, []string) error) *mirrorOptions {
	o := &mirrorOptions{jobs: mirror.DefaultJobs}
	o.paths = filesFlag(cmd, "take the documents from this file, folder or - and not from the manager; repeatable")
	o.output = outputFlag(cmd, "print the items as data")
	flags := cmd.Flags()
	flags.StringVar(&o.site, "site", "", "only the clusters of this Site, and its mirror")
	flags.StringArrayVar(&o.authorities, "ca-file", nil, "`file` of authorities to trust beside the system's and the Site's; repeatable")
	flags.StringArrayVar(&o.insecure, "insecure", nil, "`HOST[:PORT]` that may do without TLS, or have any certificate; repeatable")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if err := a.readMirrorFlags(o); err != nil {
			return err
		}
		return run(ctx, o, args)
	}
	return o
}

func (o *mirrorOptions) addListFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&o.also, "also", nil, "a further `image`; repeatable")
	flags.StringArrayVar(&o.kubeadms, "kubeadm", nil, "`file` of a kubeadm to ask for its images, in place of a download; repeatable")
	flags.StringVar(&o.releaseURL, "release-url", "https://dl.k8s.io/release", "`URL` from which kubeadm is downloaded")
	flags.StringVar(&o.from, "from", "", "`HOST/PREFIX` of another mirror, in the nested layout, to read in place of the origins")
}

func (o *mirrorOptions) addTargetFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.to, "mirror", "", "`HOST/PREFIX` of the mirror (default: the Site's)")
	cmd.Flags().StringVar(&o.layout, "layout", "", "nested or flat (default: the Site's, or nested)")
}

func (o *mirrorOptions) addCopyFlags(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&o.platformNames, "platform", nil, "keep only these, such as linux/amd64 (default: all)")
	cmd.Flags().IntVar(&o.jobs, "jobs", o.jobs, "how many items to copy at once")
}

func (a *app) readMirrorFlags(o *mirrorOptions) error {
	for flag, value := range map[string]string{"--mirror": o.to, "--from": o.from} {
		var findings finding.List
		if spec.ValidateMirror(findings.About(v1.ObjectRef{}), value); value != "" && findings.Refused() {
			return refuse("%s: %s; %s", flag, findings[0].Problem, strings.Replace(findings[0].Cure, "set plainHTTP: true", "add --insecure HOST", 1))
		}
	}
	switch {
	case !slices.Contains([]string{"", v1.LayoutNested, v1.LayoutFlat}, o.layout):
		return refuse("there is no layout %s; use nested or flat", finding.Quote(o.layout))
	case o.jobs < 1 || o.jobs > maxJobs:
		return refuse("--jobs takes 1 to %d", maxJobs)
	case slices.ContainsFunc(o.insecure, func(host string) bool { return strings.Contains(host, "/") }):
		return refuse("--insecure takes only a host, with its port if it has one")
	}
	for _, text := range o.platformNames {
		platform, err := imagev1.ParsePlatform(text)
		if err != nil || platform.OS == "" || platform.Architecture == "" {
			return refuse("%s is not a platform; write one such as linux/amd64", finding.Quote(text))
		}
		o.platforms = append(o.platforms, *platform)
	}
	for _, file := range o.authorities {
		data, err := a.readLimited(file)
		if err != nil || !x509.NewCertPool().AppendCertsFromPEM(data) {
			return refuse("--ca-file: %s is not a readable file of certificates in PEM form", finding.Printable(file))
		}
		o.trusted += string(data) + "\n"
	}
	return nil
}

// open uses this shell's proxy, since a command need not run at the site.
func (o *mirrorOptions) open(way egress.Settings) *mirror.Registry {
	way.CABundle += "\n" + o.trusted
	return mirror.Open(way, mirror.Access{Logins: true, Insecure: o.insecure, Waits: []time.Duration{time.Second / 2, 2 * time.Second, 5 * time.Second}})
}

// target returns the mirror of the flags, or else the one that the Sites have. Its Mirror is empty if there is none.
func (o *mirrorOptions) target(sites []*v1.Site) (way egress.Settings, _ error) {
	for _, at := range sites {
		own := egress.OfSite(at.Spec)
		if way.CABundle += own.CABundle + "\n"; own.Mirror == "" || o.to != "" && own.Mirror != o.to {
			continue
		}
		if way.Mirror != "" && (way.Mirror != own.Mirror || way.Flat != own.Flat) {
			return way, refuse("the Sites have different mirrors; choose one with --site")
		}
		way.Mirror, way.PlainHTTP, way.Flat = own.Mirror, own.PlainHTTP, own.Flat
	}
	way.Mirror, way.Flat = cmp.Or(o.to, way.Mirror), o.layout == v1.LayoutFlat || o.layout == "" && way.Flat
	return way, nil
}

func (o *mirrorOptions) requireTarget(sites []*v1.Site) (egress.Settings, error) {
	way, err := o.target(sites)
	if err == nil && way.Mirror == "" {
		err = refuse("there is no mirror; give the Site a registry.mirror, or give --mirror")
	}
	return way, err
}

func (a *app) copyOptions(o *mirrorOptions, total int) mirror.Options {
	count := 0
	return mirror.Options{Jobs: o.jobs, Platforms: o.platforms, Done: func(outcome mirror.Outcome) {
		if count++; !outcome.Present && outcome.Error == "" {
			a.sayf("[%d/%d] %s, %s", count, total, outcome.Name, megabytes(outcome.Bytes))
		}
	}}
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

// copied is the output of the commands that copy or check, with -o.
type copied struct {
	Items []mirror.Outcome `json:"items"`
}

func (a *app) reportCopy(o *mirrorOptions, where string, outcomes []mirror.Outcome, failure error) error {
	if errors.Is(failure, context.Canceled) {
		return failure
	}
	if *o.output != "" {
		if err := a.encode(*o.output, copied{orEmpty(outcomes)}); err != nil {
			return err
		}
	}
	var present, failed int
	var bytes int64
	for _, outcome := range outcomes {
		if bytes += outcome.Bytes; outcome.Error != "" {
			failed++
			a.sayf("error: %s", finding.Printable(outcome.Name+": "+outcome.Error))
		} else if outcome.Present {
			present++
		}
	}
	switch {
	case errors.Is(failure, mirror.ErrDamaged):
		return errors.New("what was damaged was not stored; get a sound copy, and the same command goes on where it stopped")
	case failed > 0 && !errors.As(failure, new(*os.PathError)) && !errors.Is(failure, syscall.ENOSPC):
		return fmt.Errorf("%d of %s failed; the same command goes on where it stopped", failed, finding.Count(len(outcomes), "item"))
	case failure != nil:
		return failure
	}
	a.sayf("%s has all %s. %d of them needed copying, with %s.", finding.Printable(where), finding.Count(len(outcomes), "item"), len(outcomes)-present, megabytes(bytes))
	return nil
}
