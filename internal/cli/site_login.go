package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type siteLoginOptions struct {
	name   string
	paths  *[]string
	output *format
	loginOptions
}

func (a *app) siteLogin() *cobra.Command {
	var o siteLoginOptions
	cmd := &cobra.Command{
		Use:   "login [SITE]",
		Short: "Prove a site's credentials, and give them to the manager",
		Long: `Takes credentials as the cloud hands them out, and proves them in stages: reach,
trust, log in, permissions. Only then does it store them, as the Secret that the
Site names. Running it again rotates them for every cluster, and replaces no machine.

They come from --from, or else the environment, or else a prompt. For Proxmox
that is an API token, in PROXMOX_TOKEN and PROXMOX_SECRET.

The Site comes from -f or from the manager. If there is none yet, give --url:
the Secret then gets the name SITE.`,
		Example: `  slipway site login pve -f site.yaml --ca-file pve-root-ca.pem
  slipway site login pve --from token.txt -o yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeOne(v1.KindSite),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.name = cmp.Or(args...)
			return a.runSiteLogin(cmd.Context(), o)
		},
	}
	o.paths = filesFlag(cmd, "take the Site from this file, folder or - and not from the manager; repeatable")
	o.output = outputFlag(cmd, "print the Secret, and store nothing")
	o.addFlags(cmd)
	return cmd
}

func (a *app) runSiteLogin(ctx context.Context, o siteLoginOptions) error {
	if slices.Contains(*o.paths, stdinPath) && o.from == stdinPath {
		return refuse("only one of -f and --from can read standard input")
	}
	provider, settings, secretName, err := a.loginTarget(ctx, o)
	if err != nil {
		return err
	}
	var m *manager
	var stored site.Credentials
	if *o.output == "" {
		if m, err = a.connect(); err != nil {
			return err
		}
		if stored, err = m.readSecret(ctx, secretName); err != nil && !errors.Is(err, site.ErrNoSecret) {
			return err
		}
	}
	credentials, err := a.logIn(ctx, provider, o.loginOptions, settings, stored)
	if err != nil {
		return err
	}
	if m == nil {
		return a.encode(*o.output, credentialsSecret(secretName, credentials))
	}
	outcome, err := m.storeSecret(ctx, secretName, credentials)
	if err == nil {
		a.printf("secret/%s %s", secretName, outcome)
	}
	return err
}

// loginTarget returns no settings where there is no Site yet.
func (a *app) loginTarget(ctx context.Context, o siteLoginOptions) (_ site.Cloud, settings *v1.SiteSpec, secretName string, err error) {
	known := &spec.Reader{}
	// A Secret can be printed with no manager at all.
	if *o.output == "" || len(*o.paths) > 0 || o.url == "" {
		if _, known, err = a.sitesAndImages(ctx, *o.paths); err != nil {
			return nil, nil, "", err
		}
	}
	if len(*o.paths) == 0 && o.url != "" && !slices.Contains(spec.NamesOf(known.Set.Sites), o.name) {
		if len(validation.IsDNS1123Label(o.name)) > 0 {
			return nil, nil, "", refuse("give the name that the Site has or will have, of at most 63 lower-case letters, digits and dashes")
		}
		cloud, err := a.onlyCloud()
		return cloud, nil, o.name, err
	}
	at, err := chooseSite(known.Set.Sites, o.name, "name")
	if err != nil {
		return nil, nil, "", err
	}
	provider, settings := a.providers.For(&at.Spec)
	cloud, ok := provider.(site.Cloud)
	if !ok {
		return nil, nil, "", refuse("site %s takes no credentials", finding.Quote(at.Name))
	}
	return cloud, settings, settings.Credentials, nil
}

func (a *app) onlyCloud() (site.Cloud, error) {
	var clouds []site.Cloud
	for _, provider := range a.providers {
		if cloud, ok := provider.(site.Cloud); ok {
			clouds = append(clouds, cloud)
		}
	}
	if len(clouds) != 1 {
		return nil, refuse("a URL does not say which kind of site this is; give the Site's file with -f")
	}
	return clouds[0], nil
}
