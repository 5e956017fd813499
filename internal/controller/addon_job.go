package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/internal/site"
)

// jobMaker gathers what an add-on takes from outside its own spec. What is missing comes as an *installer.Failure.
type jobMaker struct {
	base
	namespace string
	revision  *v1.ClusterRevisionSpec
	// at is the Site as it now is.
	at *v1.Site
}

// jobFor returns the job of a stored add-on, less its action.
func (b base) jobFor(ctx context.Context, cluster client.ObjectKey, revision *v1.ClusterRevisionSpec, spec v1.ClusterAddonSpec, siblings []v1.ClusterAddon) (installer.Job, error) {
	at, err := find[v1.Site](ctx, b.client, client.ObjectKey{Name: revision.Cluster.Site})
	if err != nil {
		return installer.Job{}, err
	}
	job, err := jobMaker{b, cluster.Namespace, revision, at}.job(ctx, spec)
	// Pods restart once the cluster has the new credentials, and not before.
	if i := slices.IndexFunc(siblings, func(other v1.ClusterAddon) bool { return other.Spec.CloudCredentials }); i >= 0 && spec.Pods.CallCloud {
		job.Secret.Credentials, job.Secret.Authority = siblings[i].Status.Credentials, []byte(siblings[i].Status.Authority)
	}
	return job, err
}

func (m jobMaker) job(ctx context.Context, spec v1.ClusterAddonSpec) (job installer.Job, err error) {
	job = installer.Job{Addon: spec, Kubernetes: m.revision.Image.Version, Reach: m.reach(spec)}
	for i, from := range spec.ValuesFrom {
		entry, err := m.entry(ctx, finding.Element("valuesFrom", i), from, "values.yaml")
		if err != nil {
			return job, err
		}
		job.Secret.Values = append(job.Secret.Values, entry)
	}
	var objects []any
	for _, copied := range spec.Secrets {
		secret, err := m.secret(ctx, "", copied.From)
		if err != nil {
			return job, err
		}
		objects = append(objects, site.Secret(spec.Namespace, copied.Name, secret.Data))
	}
	switch {
	case spec.Chart != nil && spec.Chart.Login != "":
		username, nameErr := m.entry(ctx, "login", v1.SecretKey{Secret: spec.Chart.Login}, corev1.BasicAuthUsernameKey)
		password, passwordErr := m.entry(ctx, "login", v1.SecretKey{Secret: spec.Chart.Login}, corev1.BasicAuthPasswordKey)
		job.Username, job.Password, err = strings.TrimSpace(string(username)), strings.TrimRight(string(password), "\r\n"), cmp.Or(nameErr, passwordErr)
	case spec.Manifest != nil && spec.Manifest.From != nil:
		var text []byte
		text, err = m.entry(ctx, "from", *spec.Manifest.From, "values.yaml")
		job.Secret.Objects = string(text)
	case spec.CloudCredentials:
		var setup site.Setup
		setup, err = m.cloudSetup(ctx)
		objects, job.Secret.Authority = setup.Objects, setup.Authority
	}
	if len(objects) > 0 {
		job.Secret.Objects = addon.Manifest(objects...)
	}
	return job, err
}

// reach takes the Site's proxy and mirror and never the cluster's own, which a tenant could point anywhere.
func (m jobMaker) reach(spec v1.ClusterAddonSpec) installer.Reach {
	reach := installer.Reach{Trusted: spec.Pinned}
	if m.at == nil {
		return reach
	}
	if !m.simulated {
		reach.Mirror = mirror.OfSite(m.at.Spec)
	}
	if reach.Allowed = m.at.Spec.AllowedRepositories; m.at.Spec.Proxy != nil {
		proxy := m.at.Spec.Proxy
		reach.HTTPProxy, reach.HTTPSProxy, reach.NoProxy = proxy.HTTP, proxy.HTTPS, strings.Join(proxy.NoProxy, ",")
	}
	return reach
}

// secret reads only one that was marked for add-ons. What an add-on is given, the cluster's
// administrators can read, and a tenant may name a Secret without having any right to it.
func (m jobMaker) secret(ctx context.Context, field, name string) (*corev1.Secret, error) {
	secret, err := find[corev1.Secret](ctx, m.live, client.ObjectKey{Namespace: m.namespace, Name: name})
	if err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", name, err)
	}
	if secret == nil || secret.Labels[v1.LabelAddonSecret] != "true" || metav1.HasLabel(secret.ObjectMeta, clusterv1.ClusterNameLabel) {
		return nil, &installer.Failure{
			Field: field, What: fmt.Sprintf("namespace %s has no Secret %s that add-ons may read", m.namespace, name),
			Cure: fmt.Sprintf("make it, and run: kubectl label secret -n %s %s %s=true", m.namespace, name, v1.LabelAddonSecret),
		}
	}
	return secret, nil
}

func (m jobMaker) entry(ctx context.Context, field string, from v1.SecretKey, defaultKey string) ([]byte, error) {
	secret, err := m.secret(ctx, field, from.Secret)
	if err != nil {
		return nil, err
	}
	key := cmp.Or(from.Key, defaultKey)
	entry, found := secret.Data[key]
	if !found {
		return nil, &installer.Failure{
			Field: field, What: fmt.Sprintf("Secret %s has no key %s", from.Secret, finding.Quote(key)), Cure: finding.Pick(key, slices.Sorted(maps.Keys(secret.Data))),
		}
	}
	return entry, nil
}

// cloudSetup reads the workloads' credentials, which have to be for where the machines are.
func (m jobMaker) cloudSetup(ctx context.Context) (site.Setup, error) {
	provider, _ := m.providers.For(&m.revision.Site)
	if provider == nil || provider.Addons(m.revision) == nil {
		return site.Setup{}, errors.New("a newer Slipway made this cluster; run that version or a later one")
	}
	credentials, err := m.workloadLogin()(ctx)
	if err == nil {
		err = m.checkScope(ctx, credentials)
	}
	problem, isProblem := errors.AsType[site.Problem](err)
	switch {
	case isProblem && m.simulated:
		return site.Setup{}, nil
	case isProblem:
		return site.Setup{}, &installer.Failure{What: problem.What, Cure: problem.Cure}
	case err != nil:
		return site.Setup{}, err
	}
	return provider.Addons(m.revision).Setup(credentials)
}

// checkScope compares with the cluster's copy or, before it has one, with what that will be made from.
func (m jobMaker) checkScope(ctx context.Context, credentials site.Credentials) error {
	machines, err := m.copyOf(ctx, m.namespace, m.revision.ID)
	if own := m.revision.Cluster.Credentials; machines == nil && own != "" {
		machines, _ = m.providers.OwnLogin(m.recordedSite(), m.namespace, own, m.secrets(m.namespace))(ctx)
	} else if machines == nil {
		machines, _ = m.providers.Login(m.recordedSite(), m.secrets(v1.CredentialsNamespace))(ctx)
	}
	if problem, ok := errors.AsType[site.Problem](credentials.CheckScope(machines)); ok {
		problem.Cure = `run "slipway site login --workloads" with credentials for there, and with --secret-name for spec.addons.credentials`
		return problem
	}
	return err
}

// recordedSite is the cloud that the cluster is at, with the Secrets that its Site now names.
func (m jobMaker) recordedSite() *v1.Site {
	recorded := &v1.Site{ObjectMeta: metav1.ObjectMeta{Name: m.revision.Cluster.Site}, Spec: m.revision.Site}
	if m.at != nil {
		recorded.Spec.Credentials, recorded.Spec.WorkloadCredentials = m.at.Spec.Credentials, m.at.Spec.WorkloadCredentials
	}
	return recorded
}

func (m jobMaker) workloadLogin() site.Login {
	recorded, own := m.recordedSite(), m.revision.Cluster.Addons.Credentials
	if own == "" {
		return m.providers.WorkloadLogin(recorded, v1.CredentialsNamespace, recorded.Spec.WorkloadCredentials, m.secrets(v1.CredentialsNamespace))
	}
	return m.providers.WorkloadLogin(recorded, m.namespace, own, func(ctx context.Context, name string) (site.Credentials, error) {
		secret, err := m.secret(ctx, "", name)
		if errors.As(err, new(*installer.Failure)) {
			return nil, site.ErrNoSecret
		} else if err != nil {
			return nil, err
		}
		return secret.Data, nil
	})
}
