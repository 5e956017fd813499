package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// surveyed logs in to a cloud, and proposes documents from what it has.
func (a *app) surveyed(ctx context.Context, cloud site.Cloud, o initOptions) (*starter, error) {
	credentials, err := a.logIn(ctx, cloud, o.loginOptions, site.LoginRequest{})
	if err != nil {
		return nil, err
	}
	var findings finding.List
	settings, found, err := cloud.Survey(ctx, findings.About(v1.ObjectRef{}), credentials.Login(), o.addresses)
	if err := cmp.Or(refuseProblem(err), a.showFindings(findings)); err != nil {
		return nil, err
	}
	settings.Credentials, settings.WorkloadCredentials = o.kind, workloadSecretOf(o.kind)
	values := &starter{Site: v1.Site{ObjectMeta: metav1.ObjectMeta{Name: o.kind}, Spec: settings}, credentials: credentials}

	asked, _ := spec.ParseVersion(o.version)
	var versions []string
	var newest spec.Version
	var chosen *v1.NodeImage
	for _, image := range found {
		declared := nodeImageAt(o.kind, v1.NodeImageSpec{Ref: image.Ref, Version: image.Version, OS: image.OS})
		declared.Name = strings.ToLower(declared.Name)
		if slices.Contains(spec.NamesOf(values.Images), declared.Name) {
			continue
		}
		values.Images, versions = append(values.Images, declared), append(versions, image.Version)
		if version, _ := spec.ParseVersion(image.Version); (o.version == "" || asked.Allows(version)) && version.Compare(newest) > 0 {
			newest, chosen = version, declared
		}
	}
	if chosen == nil {
		return nil, refuse("the cloud has no image of Kubernetes %s; %s", asked, finding.Pick(o.version, versions))
	}
	values.Cluster = starterCluster(o, newest)
	if asked.Exact {
		values.Cluster.Spec.Version = asked.String()
	}
	if len(slices.DeleteFunc(versions, func(version string) bool { return version != chosen.Spec.Version })) > 1 {
		values.Cluster.Spec.Image = chosen.Name
	}
	return values, nil
}

// finishCloud checks the files that were written against the cloud, and gives a running manager the credentials if it has none.
func (a *app) finishCloud(ctx context.Context, values *starter, written *spec.Reader) {
	result := review.Documents(&written.Set, review.Options{
		Providers: a.providers, Secret: func(context.Context, string) (site.Credentials, error) { return values.credentials, nil },
	})
	result.Check(ctx)
	if a.showFindings(written.With(result.Findings)) != nil {
		a.sayf("\nMend that first; \"slipway site check -f site.yaml\" checks again.")
	}

	next := "  slipway up --detach\n  slipway site login -f site.yaml (with the same --from, --ca-file and --thumbprint)\n"
	if m, err := a.connect(); err == nil {
		name := values.Site.Spec.Credentials
		if _, err = m.readSecret(ctx, name); errors.Is(err, site.ErrNoSecret) {
			if _, err = m.storeSecret(ctx, credentialsSecret(siteSecret(name), values.credentials)); err == nil {
				a.sayf("The manager now has the credentials, as secret/%s.", name)
				next = ""
			}
		}
	}
	a.sayf("\nNext, in that folder:\n%s  slipway site login -f site.yaml --workloads (with a second account's credentials, for the drivers inside clusters)\n  slipway apply -f site.yaml -f cluster.yaml --wait", next)
}
