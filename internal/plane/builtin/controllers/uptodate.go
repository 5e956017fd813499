package controllers

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/external"
	kubeadm "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment/mdutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/render"
)

// judge implements controller.Judge with the functions by which Cluster API's
// own controllers decide on a rollout.
type judge struct {
	cached client.Client
	live   client.Reader
}

// Outdated implements controller.Judge.
func (j judge) Outdated(ctx context.Context, owner *unstructured.Unstructured, templates render.Objects, machines []clusterv1.Machine) ([]string, error) {
	isCurrent := isCurrentWorker
	if owner.GroupVersionKind() == render.ControlPlaneKind {
		isCurrent = isCurrentControlPlaneMachine
	}
	var outdated []string
	for i := range machines {
		current, err := isCurrent(ctx, preview{j.cached, j.live, templates}, owner, &machines[i])
		switch {
		// Cluster API too takes a machine that has lost a part for up to date.
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, fmt.Errorf("machine %s: %w", machines[i].Name, err)
		case !current:
			outdated = append(outdated, machines[i].Name)
		}
	}
	return outdated, nil
}

func isCurrentWorker(ctx context.Context, c client.Client, owner *unstructured.Unstructured, machine *clusterv1.Machine) (bool, error) {
	var deployment clusterv1.MachineDeployment
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(owner.Object, &deployment); err != nil {
		return false, err
	}
	var set clusterv1.MachineSet
	if err := c.Get(ctx, client.ObjectKey{Namespace: machine.Namespace, Name: machine.Labels[clusterv1.MachineSetNameLabel]}, &set); err != nil {
		return false, err
	}
	current, _ := mdutil.MachineTemplateUpToDate(&set.Spec.Template, &deployment.Spec.Template)
	return current, nil
}

func isCurrentControlPlaneMachine(ctx context.Context, c client.Client, owner *unstructured.Unstructured, machine *clusterv1.Machine) (bool, error) {
	var controlPlane controlplanev1.KubeadmControlPlane
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(owner.Object, &controlPlane); err != nil {
		return false, err
	}
	var cluster clusterv1.Cluster
	if err := c.Get(ctx, client.ObjectKey{Namespace: machine.Namespace, Name: machine.Spec.ClusterName}, &cluster); err != nil {
		return false, err
	}
	var config bootstrapv1.KubeadmConfig
	if err := c.Get(ctx, client.ObjectKey{Namespace: machine.Namespace, Name: machine.Spec.Bootstrap.ConfigRef.Name}, &config); err != nil {
		return false, err
	}
	infrastructure, err := external.GetObjectFromContractVersionedRef(ctx, c, machine.Spec.InfrastructureRef, machine.Namespace)
	if err != nil {
		return false, err
	}
	current, _, err := kubeadm.UpToDate(ctx, c, &cluster, machine.DeepCopy(), &controlPlane, new(metav1.Now()),
		map[string]*unstructured.Unstructured{machine.Name: infrastructure}, map[string]*bootstrapv1.KubeadmConfig{machine.Name: &config})
	return current, err
}

// preview reads as if some templates were stored, and past the cache for what is too new for it.
type preview struct {
	client.Client
	live      client.Reader
	templates render.Objects
}

// Get implements client.Reader.
func (p preview) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if wanted, ok := into.(*unstructured.Unstructured); ok {
		for _, template := range p.templates {
			if template.GroupVersionKind() == wanted.GroupVersionKind() && template.GetName() == key.Name {
				template.DeepCopyInto(wanted)
				return nil
			}
		}
	}
	if err := p.Client.Get(ctx, key, into, options...); !apierrors.IsNotFound(err) {
		return err
	}
	return p.live.Get(ctx, key, into, options...)
}
