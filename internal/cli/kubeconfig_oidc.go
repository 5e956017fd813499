package cli

import (
	"context"
	"encoding/base64"
	"fmt"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
)

// oidcKubeconfig needs only the cluster's status, so whoever may see the cluster can have one.
func (a *app) oidcKubeconfig(ctx context.Context, o kubeconfigOptions) error {
	m, cluster, err := a.namedCluster(ctx, o.args)
	if err != nil {
		return err
	}
	if cluster.Status.SignIn == nil || cluster.Status.Endpoint == "" {
		if state, _ := operate.StateOf(cluster); state != v1.ConditionReady && (cluster.Spec.APIServer.OIDC != nil || cluster.Spec.ClusterTemplate != "") {
			return fmt.Errorf("cluster %s has no sign-in yet; see \"slipway why %[1]s\"", cluster.Name)
		}
		return refuse("cluster %s has no OIDC issuer; set spec.apiServer.oidc, or leave out --oidc", cluster.Name)
	}
	kubeconfig := operate.OneContext(cluster.Name, cluster.Name+"-oidc", "",
		&clientcmdapi.Cluster{Server: cluster.Status.Endpoint, CertificateAuthorityData: []byte(cluster.Status.SignIn.Authority)},
		&clientcmdapi.AuthInfo{Exec: kubelogin(cluster.Status.SignIn)})
	if !o.merge {
		return a.printKubeconfig(*o.output, kubeconfig)
	}
	target, err := a.mergeTarget(m, "oidc@"+cluster.Name+"."+cluster.Namespace, o.name)
	if err != nil {
		return err
	}
	if err := target.Write(kubeconfig); err != nil {
		return err
	}
	a.printf("context %q is in %s", target.Name, target.Path)
	return nil
}

// kubelogin joins each value to its flag, so that none can pass for another flag.
func kubelogin(signIn *v1.SignIn) *clientcmdapi.ExecConfig {
	args := []string{"oidc-login", "get-token", "--oidc-issuer-url=" + signIn.IssuerURL, "--oidc-client-id=" + signIn.ClientID}
	for _, scope := range signIn.ExtraScopes {
		args = append(args, "--oidc-extra-scope="+scope)
	}
	if signIn.IssuerAuthorities != "" {
		args = append(args, "--certificate-authority-data="+base64.StdEncoding.EncodeToString([]byte(signIn.IssuerAuthorities)))
	}
	return &clientcmdapi.ExecConfig{
		// Older releases of kubelogin answer in no other version.
		APIVersion: "client.authentication.k8s.io/v1beta1",
		Command:    "kubectl", Args: args, InteractiveMode: clientcmdapi.IfAvailableExecInteractiveMode,
		InstallHint: "install kubectl, and its plugin with: kubectl krew install oidc-login",
	}
}
