package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type siteLoginOptions struct {
	name, kind, secretName string
	workloads              bool
	paths                  *[]string
	output                 *format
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
that is an API token, in PROXMOX_TOKEN and PROXMOX_SECRET. For OpenStack it is a
clouds.yaml, whose cloud OS_CLOUD chooses, or the OS_ variables of an openrc file.
For vSphere it is a user and password, in GOVC_USERNAME and GOVC_PASSWORD. A
vCenter's certificate that nothing vouches for is shown, and needs a yes.
For KubeVirt in another cluster it is a kubeconfig, from --from.

The Site comes from -f or from the manager. If there is none yet, give --kind,
or for Proxmox just --url: the Secret then gets the name SITE.

With --secret-name the Secret is not the Site's, but one in the namespace of -n,
for the clusters there that name it in spec.credentials.

With --workloads they are for the cloud controller and the storage driver, which
run inside each cluster. They go to the Site's workloadCredentials, or with
--secret-name to a Secret for spec.addons.credentials. Use an account of their own.`,
		Example: `  slipway site login pve -f site.yaml --ca-file pve-root-ca.pem
  slipway site login pve --from token.txt -o yaml
  slipway site login pve --workloads --from workloads-token.txt
  slipway site login cloud --kind openstack --from clouds.yaml
  slipway site login vcenter --from govc.env --ca-file vmca.pem
  slipway site login cloud --from team.yaml --secret-name team -n team`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeOne(v1.KindSite),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.name = cmp.Or(args...)
			return a.runSiteLogin(cmd.Context(), o)
		},
	}
	o.paths = filesFlag(cmd, "take the Site from this file, folder or - and not from the manager; repeatable")
	o.output = outputFlag(cmd, "print the Secret, and store nothing")
	cmd.Flags().StringVar(&o.kind, "kind", "", "`SITE-KIND` of a Site that does not exist yet")
	cmd.Flags().StringVar(&o.secretName, "secret-name", "", "`name` of a Secret for clusters' spec.credentials, to make in place of the Site's")
	cmd.Flags().BoolVar(&o.workloads, "workloads", false, "store credentials for what runs inside clusters, and not for the manager")
	o.addFlags(cmd)
	return cmd
}

func (a *app) runSiteLogin(ctx context.Context, o siteLoginOptions) error {
	if slices.Contains(*o.paths, stdinPath) && o.from == stdinPath {
		return refuse("only one of -f and --from can read standard input")
	}
	provider, request, secretName, err := a.loginTarget(ctx, o)
	if err != nil {
		return err
	}
	var m *manager
	if *o.output == "" {
		if m, err = a.connect(); err != nil {
			return err
		}
	}
	key, err := a.loginSecret(m, secretName, o.secretName)
	if err != nil {
		return err
	}
	if m != nil {
		if request.Stored, err = m.readSecretAt(ctx, key); err != nil && !errors.Is(err, site.ErrNoSecret) {
			return err
		}
	}
	var managers site.Credentials
	if request.Workloads = o.workloads; o.workloads && m != nil {
		// A tenant may not read them, and there may be none yet.
		managers, _ = m.readSecret(ctx, cmp.Or(request.Site, &v1.SiteSpec{Credentials: o.name}).Credentials)
	}
	if request.Stored == nil && o.secretName == "" {
		// They say whom to trust, and which project it has to be.
		request.Stored = managers
	}
	credentials, err := a.logIn(ctx, provider, o.loginOptions, request)
	if err != nil {
		return err
	}
	// The same variables are easily still set.
	if maps.EqualFunc(credentials, managers, bytes.Equal) {
		return refuse("these are the manager's own credentials, and every cluster's administrators could read them\n" +
			"  fix: give those of another account, or share them knowingly by naming one Secret in both of the Site's fields")
	}
	secret := credentialsSecret(key, credentials)
	if o.workloads && o.secretName != "" {
		secret.Labels = map[string]string{v1.LabelAddonSecret: "true"}
	}
	if m == nil {
		return a.encode(*o.output, secret)
	}
	outcome, err := m.storeSecret(ctx, secret)
	if err == nil {
		a.printf("secret/%s %s", key.Name, outcome)
	}
	return err
}

// loginSecret says where the credentials go. The manager is nil if they are only printed.
func (a *app) loginSecret(m *manager, sites, own string) (client.ObjectKey, error) {
	if own == "" {
		return siteSecret(sites), nil
	}
	key := client.ObjectKey{Namespace: cmp.Or(a.namespace, metav1.NamespaceDefault), Name: own}
	if m != nil {
		key.Namespace = m.Namespace
	}
	var findings finding.List
	if spec.ValidateCredentialsName(findings.About(v1.ObjectRef{}), own); findings.Refused() {
		return key, refuse("--secret-name: %s; %s", findings[0].Problem, findings[0].Cure)
	}
	if key.Namespace == v1.CredentialsNamespace || len(validation.IsDNS1123Label(key.Namespace)) > 0 {
		return key, refuse("a cluster's Secret cannot be in namespace %s; give -n that of the cluster", finding.Quote(key.Namespace))
	}
	return key, nil
}

// loginTarget returns an empty request where there is no Site yet.
func (a *app) loginTarget(ctx context.Context, o siteLoginOptions) (_ site.Authenticator, request site.LoginRequest, secretName string, err error) {
	known, needsNoSite := &spec.Reader{}, o.url != "" || o.kind != ""
	// A Secret can be printed with no manager at all.
	if *o.output == "" || len(*o.paths) > 0 || !needsNoSite {
		if _, known, err = a.sitesAndImages(ctx, *o.paths); err != nil {
			return nil, request, "", err
		}
	}
	if len(*o.paths) == 0 && needsNoSite && !slices.Contains(spec.NamesOf(known.Set.Sites), o.name) {
		if len(validation.IsDNS1123Label(o.name)) > 0 {
			return nil, request, "", refuse("give the name that the Site has or will have, of at most 63 lower-case letters, digits and dashes")
		}
		cloud, err := a.cloudOfKind(o.kind)
		if o.workloads {
			return cloud, request, workloadSecretOf(o.name), err
		}
		return cloud, request, o.name, err
	}
	at, err := chooseSite(known.Set.Sites, o.name, "name")
	if err != nil {
		return nil, request, "", err
	}
	provider, settings := a.providers.For(&at.Spec)
	cloud, ok := provider.(site.Authenticator)
	if !ok {
		return nil, request, "", refuse("site %s takes no credentials", finding.Quote(at.Name))
	}
	if o.kind != "" && o.kind != provider.Kind() {
		return nil, request, "", refuse("site %s is of kind %s; leave --kind out", finding.Quote(at.Name), provider.Kind())
	}
	if request.Site = settings; o.workloads {
		// Under the manager's name, they would take the place of credentials that can do more.
		if own := settings.WorkloadCredentials; (own == "" || own == settings.Credentials) && o.secretName == "" {
			return nil, request, "", refuse(`site %s names no separate Secret for them; give it "workloadCredentials: %s"`, finding.Quote(at.Name), workloadSecretOf(at.Name))
		}
		return cloud, request, settings.WorkloadCredentials, nil
	}
	for _, image := range imagesAt(known, at) {
		request.Images = append(request.Images, image.Spec.Ref)
	}
	return cloud, request, settings.Credentials, nil
}

func workloadSecretOf(siteName string) string { return siteName + "-workloads" }

// cloudOfKind takes no kind for the first cloud, which needed none while it was the only one.
func (a *app) cloudOfKind(kind string) (site.Authenticator, error) {
	var kinds []string
	for _, provider := range a.providers {
		if cloud, ok := provider.(site.Authenticator); ok {
			if kind == "" || kind == provider.Kind() {
				return cloud, nil
			}
			kinds = append(kinds, provider.Kind())
		}
	}
	return nil, refuse("there is no kind of cloud called %s; %s", finding.Quote(kind), finding.Pick(kind, kinds))
}
