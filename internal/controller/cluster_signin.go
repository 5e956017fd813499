package controller

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/cluster-api/util/secret"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// describeSignIn publishes what an OIDC kubeconfig needs, since no tenant may read the Secret with the cluster's authority.
func (r *clusterReconciler) describeSignIn(ctx context.Context, s *scope) {
	status, oidc := &s.cluster.Status, s.revision.Spec.Cluster.APIServer.OIDC
	if oidc == nil || s.observed.Cluster == nil || s.observed.Cluster.Labels[v1.LabelClusterID] != s.revision.Spec.ID {
		status.SignIn = nil
		return
	}
	// Secrets are not cached, and a cluster keeps its authority.
	authority := cmp.Or(status.SignIn, &v1.SignIn{}).Authority
	if authority == "" {
		var pair corev1.Secret
		if err := r.live.Get(ctx, client.ObjectKey{Namespace: s.key.Namespace, Name: secret.Name(s.key.Name, secret.ClusterCA)}, &pair); err != nil {
			if client.IgnoreNotFound(err) != nil {
				ctrl.LoggerFrom(ctx).Error(err, "Cannot read the cluster's authority")
			}
			s.lookAgain(recheckEvery)
			return
		}
		authority = spec.Bundle(string(pair.Data[secret.TLSCrtDataName]))
	}
	status.SignIn = &v1.SignIn{
		Authority: authority, IssuerURL: oidc.IssuerURL, ClientID: oidc.ClientID, ExtraScopes: oidc.ExtraScopes,
		IssuerAuthorities: spec.Bundle(cmp.Or(oidc.CABundle, s.revision.Spec.Site.CABundle)),
	}
}
