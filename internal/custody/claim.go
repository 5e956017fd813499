// Package custody is what a manager keeps inside each of its clusters: a claim,
// which says whose the cluster is, and a journal, which brings an old backup up
// to date. The cluster is the one place that every manager of it can reach.
package custody

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	requestTimeout = 5 * time.Second
	managerField   = "manager"
	// maxID bounds what is shown of a claim, which the cluster's administrator can write.
	maxID = 36
)

var claimKey = client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "slipway-manager"}

// Dial returns a client for a cluster, and makes no request.
func Dial(kubeconfig []byte) (client.Client, error) {
	parsed, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, errors.New("its kubeconfig cannot be read")
	}
	// A backup is input like any other, and a kubeconfig can name a program to run.
	for _, user := range parsed.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil || user.TokenFile+user.ClientCertificate+user.ClientKey != "" {
			return nil, errors.New("its kubeconfig names a plugin or a file")
		}
	}
	config, err := clientcmd.NewDefaultClientConfig(*parsed, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.Timeout, config.QPS = requestTimeout, -1
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("ConfigMap"), meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Node"), meta.RESTScopeRoot)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
	mapper.Add(rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"), meta.RESTScopeRoot)
	return client.New(config, client.Options{Scheme: scheme.Scheme, Mapper: mapper})
}

// IDOf returns the ID that a manager has if it runs in a cluster.
func IDOf(ctx context.Context, cluster client.Reader) (string, error) {
	var system corev1.Namespace
	if err := cluster.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return "", fmt.Errorf("reading the manager's ID: %w", err)
	}
	return string(system.UID), nil
}

// Holder returns the ID of the manager that has claimed a cluster, or "".
func Holder(ctx context.Context, cluster client.Reader) (string, error) {
	var claim corev1.ConfigMap
	if err := cluster.Get(ctx, claimKey, &claim); client.IgnoreNotFound(err) != nil {
		return "", err
	}
	id := claim.Data[managerField]
	return strings.ToValidUTF8(id[:min(len(id), maxID)], ""), nil
}

// Claim takes a cluster that no manager has, and returns the one that has it then.
func Claim(ctx context.Context, cluster client.Client, manager string) (string, error) {
	if holder, err := Holder(ctx, cluster); holder != "" || err != nil {
		return holder, err
	}
	if err := cluster.Create(ctx, claimOf(manager)); apierrors.IsAlreadyExists(err) {
		return Holder(ctx, cluster)
	} else if err != nil {
		return "", fmt.Errorf("claiming the cluster: %w", err)
	}
	return manager, nil
}

// Seize takes a cluster from whichever manager has it.
func Seize(ctx context.Context, cluster client.Client, manager string) error {
	if err := put(ctx, cluster, claimOf(manager)); err != nil {
		return fmt.Errorf("claiming the cluster: %w", err)
	}
	return nil
}

func claimOf(manager string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: claimKey.Namespace, Name: claimKey.Name}, Data: map[string]string{managerField: manager}}
}

func put(ctx context.Context, cluster client.Client, wanted *corev1.ConfigMap) error {
	err := cluster.Update(ctx, wanted)
	if apierrors.IsNotFound(err) {
		return cluster.Create(ctx, wanted)
	}
	return err
}
