package magnum

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/names"
)

const (
	// kubeadm shows this folder to the API server anyway.
	webhookFile = "/etc/kubernetes/pki/keystone-webhook.yaml"
	// keystonePrefix keeps a name in Keystone from passing for one of Kubernetes' own.
	keystonePrefix = "keystone:"
)

func signInPath(project string) string { return "/kubernetes/" + project + "/tokenreview" }

// addSignIn has a cluster's API servers ask the manager about bearer tokens, and binds the project's roles.
func addSignIn(to *v1.ManagedClusterSpec, publicURL, project string) {
	// It holds only text, so it encodes.
	webhook, _ := clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"keystone": {Server: publicURL + signInPath(url.PathEscape(project))}},
		Contexts: map[string]*clientcmdapi.Context{"keystone": {Cluster: "keystone"}}, CurrentContext: "keystone",
	})
	to.Files = append(to.Files, v1.File{Path: webhookFile, Content: string(webhook), Groups: []string{names.ControlPlane}})
	to.APIServer.ExtraArgs = map[string]string{"authentication-token-webhook-config-file": webhookFile, "authentication-token-webhook-version": "v1"}
	to.Addons.Manifests = append(to.Addons.Manifests, v1.ManifestAddon{Name: "keystone-roles", Content: addon.Manifest(
		binding("k8s_admin", "cluster-admin", ""), binding("k8s_developer", "edit", metav1.NamespaceDefault),
		binding("k8s_viewer", "view", ""), binding("reader", "view", metav1.NamespaceDefault),
	)})
}

// binding is for the whole cluster unless it has a namespace. Both kinds have the same fields.
func binding(inKeystone, inCluster, namespace string) rbacv1.RoleBinding {
	kind := "RoleBinding"
	if namespace == "" {
		kind = "ClusterRoleBinding"
	}
	return rbacv1.RoleBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: keystonePrefix + inKeystone},
		Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: keystonePrefix + inKeystone}},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: inCluster},
	}
}

// reviewToken answers a cluster's API server. It needs no login, since it tells only the holder of a token whose that is.
func (c *call) reviewToken(ctx context.Context) (any, error) {
	var asked authenticationv1.TokenReview
	data, err := wire.ReadBody(c.w, c.r)
	if err != nil {
		return nil, err
	} else if json.Unmarshal(data, &asked) != nil {
		return nil, wire.Errorf(http.StatusBadRequest, "The request is not a TokenReview")
	}
	answer := authenticationv1.TokenReview{TypeMeta: metav1.TypeMeta{APIVersion: authenticationv1.SchemeGroupVersion.String(), Kind: "TokenReview"}}
	caller, err := c.identify(ctx, asked.Spec.Token)
	if failure, ok := errors.AsType[*wire.Error](err); ok && failure.Status != http.StatusUnauthorized {
		return nil, err
	}
	if caller != nil && caller.Project == c.r.PathValue("project") {
		user := authenticationv1.UserInfo{
			Username: keystonePrefix + caller.User.ID, UID: caller.User.ID, Extra: map[string]authenticationv1.ExtraValue{"slipway.dev/keystone-user": {caller.User.Name}},
		}
		for _, name := range caller.Roles {
			user.Groups = append(user.Groups, keystonePrefix+name)
		}
		answer.Status = authenticationv1.TokenReviewStatus{Authenticated: true, User: user}
	}
	return answer, nil
}
