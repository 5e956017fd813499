package pods

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/incluster/inventory"
)

const (
	// attendantLabel is on an attendant's ServiceAccount, which is made first and deleted last, and names its Deployment and Secret.
	attendantLabel     = "slipway.dev/attendant"
	clusterAnnotation  = "slipway.dev/attends"
	settingsAnnotation = "slipway.dev/settings"

	attendantPort = 8085
	nonRoot       = 65532

	kubeconfigFolder  = "/etc/slipway"
	managerKubeconfig = "manager"
	clusterKubeconfig = "cluster"
	accountFolder     = "/var/run/secrets/kubernetes.io/serviceaccount"
)

func attendantPurpose(cluster types.NamespacedName) string { return "attendant-" + digest(cluster) }

// Attend implements component.Runner.
func (r *Runner) Attend(ctx context.Context, attendant component.Attendant) (component.Process, error) {
	deployment, live := deploymentOf(attendant), &appsv1.Deployment{}
	if err := r.Client.Get(ctx, client.ObjectKeyFromObject(deployment), live); client.IgnoreNotFound(err) != nil {
		return component.Process{}, err
	}
	if live.Spec.Template.Annotations[settingsAnnotation] == deployment.Spec.Template.Annotations[settingsAnnotation] {
		return Describe(ctx, r.Client, live)
	}
	own, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"manager": {Server: r.Server, CertificateAuthority: path.Join(accountFolder, corev1.ServiceAccountRootCAKey)}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"manager": {TokenFile: path.Join(accountFolder, corev1.ServiceAccountTokenKey)}},
		Contexts:       map[string]*clientcmdapi.Context{"manager": {Cluster: "manager", AuthInfo: "manager"}},
		CurrentContext: "manager",
	})
	if err := errors.Join(err, r.dismiss(ctx, attendant.Cluster, attendant.Name)); err != nil {
		return component.Process{}, err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{
		Namespace: attendant.Namespace, Name: attendant.ServiceAccount,
		Labels: map[string]string{attendantLabel: attendant.Name}, Annotations: map[string]string{clusterAnnotation: attendant.Cluster.String()},
	}}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: attendant.Namespace, Name: secretOf(attendant.Name)},
		Data:       map[string][]byte{managerKubeconfig: own, clusterKubeconfig: attendant.Kubeconfig},
	}
	// Whatever pod there is, is its predecessor's.
	return component.Process{Log: logOf(deployment)}, r.apply(ctx, attendantPurpose(attendant.Cluster), account, secret, deployment)
}

func secretOf(attendant string) string { return "slipway." + attendant }

func deploymentOf(attendant component.Attendant) *appsv1.Deployment {
	labels := map[string]string{attendantLabel: attendant.Name}
	probe := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: attendant.HealthPath, Port: intstr.FromInt32(attendantPort)}}
	pod := corev1.PodSpec{
		ServiceAccountName: attendant.ServiceAccount,
		NodeSelector:       map[string]string{corev1.LabelOSStable: "linux"},
		// In the cluster that it serves, there may be no worker until it adds one.
		Tolerations: []corev1.Toleration{{Key: "node-role.kubernetes.io/control-plane", Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}},
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(nonRoot)), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{{
			Name: attendant.Component, Image: attendant.Image.Egress.Image(attendant.Image.Ref), Command: []string{attendant.Image.Program},
			Args:           attendant.Args(path.Join(kubeconfigFolder, managerKubeconfig), path.Join(kubeconfigFolder, clusterKubeconfig), ":"+strconv.Itoa(attendantPort)),
			ReadinessProbe: &corev1.Probe{ProbeHandler: probe}, LivenessProbe: &corev1.Probe{ProbeHandler: probe, FailureThreshold: 12},
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
			TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
			VolumeMounts:             []corev1.VolumeMount{{Name: "kubeconfigs", MountPath: kubeconfigFolder, ReadOnly: true}, {Name: "scratch", MountPath: "/tmp"}},
		}},
		Volumes: []corev1.Volume{
			{Name: "kubeconfigs", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secretOf(attendant.Name)}}},
			{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		},
	}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: attendant.Namespace, Name: attendant.Name},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			// It elects no leader.
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: map[string]string{settingsAnnotation: digest(pod, attendant.Kubeconfig)}},
				Spec:       pod,
			},
		},
	}
}

// Dismiss implements component.Runner.
func (r *Runner) Dismiss(cluster types.NamespacedName) error {
	ctx, cancel := bounded()
	defer cancel()
	return r.dismiss(ctx, cluster, "")
}

func (r *Runner) dismiss(ctx context.Context, cluster types.NamespacedName, except string) error {
	accounts, err := r.accounts(ctx, client.MatchingLabels{inventory.OwnLabel: attendantPurpose(cluster)})
	for _, account := range accounts {
		name := account.Labels[attendantLabel]
		if name == except {
			continue
		}
		for _, object := range []client.Object{
			&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}},
			&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: secretOf(name)}}, &account,
		} {
			if err := r.Client.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("removing %s: %w", name, err)
			}
		}
	}
	return err
}

// Attended implements component.Runner.
func (r *Runner) Attended() (clusters []types.NamespacedName, _ error) {
	ctx, cancel := bounded()
	defer cancel()
	accounts, err := r.accounts(ctx, client.HasLabels{attendantLabel})
	for _, account := range accounts {
		if name, err := toolscache.ParseObjectName(account.Annotations[clusterAnnotation]); err == nil {
			clusters = append(clusters, name.AsNamespacedName())
		}
	}
	return clusters, err
}

func (r *Runner) accounts(ctx context.Context, which client.ListOption) ([]corev1.ServiceAccount, error) {
	var list corev1.ServiceAccountList
	if err := r.Client.List(ctx, &list, client.InNamespace(namespace), which); err != nil {
		return nil, fmt.Errorf("listing the attendants: %w", err)
	}
	return list.Items, nil
}
