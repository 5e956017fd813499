package review

import (
	"context"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// checkOwnCredentials refuses a cluster's own Secret where none can be used.
func (c *resolver) checkOwnCredentials() {
	switch report := c.report.Field("spec.credentials"); {
	case c.Revision.Cluster.Credentials == "":
	case c.Object.Namespace == v1.CredentialsNamespace:
		report.Error("the Secrets in "+v1.CredentialsNamespace+" are the Sites'", "leave it out, or put the cluster in another namespace")
	case c.at != nil && c.at.Spec.Credentials == "":
		report.Error("site "+finding.Quote(c.at.Name)+" takes no credentials", "leave it out")
	}
}

// loginOf returns the way to the credentials that a cluster is to have.
func (c *checker) loginOf(cluster Cluster) site.Login {
	at, namespace := c.sites[cluster.Revision.Cluster.Site], cluster.Object.Namespace
	if own := cluster.Revision.Cluster.Credentials; own != "" {
		return c.options.Providers.OwnLogin(at, namespace, own, c.options.OwnSecrets(namespace))
	}
	return c.options.Providers.Login(at, c.options.Secret)
}

// inScope reports whether those reach the place where the cluster runs. That they cannot be read is reported elsewhere.
func (c *checker) inScope(ctx context.Context, report finding.Report, cluster Cluster) bool {
	if cluster.Running == nil || c.options.Copy == nil {
		return true
	}
	next, err := c.loginOf(cluster)(ctx)
	if err != nil {
		return true
	}
	copied, err := c.options.Copy(ctx, cluster.Object.Namespace, cluster.Running.ID)
	if err != nil {
		report.Error(site.NotChecked("the scope of the credentials", err))
	} else if err = next.CheckScope(copied); err != nil {
		report.Error(site.ProblemOf(err).What, site.ProblemOf(err).Cure)
	}
	return err == nil
}
