package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/autoscaler"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// steadyAfter is how long an autoscaler that has died must live, before that is put down to chance.
const steadyAfter = 30 * time.Second

func awaitingAPI(status v1.AutoscalerStatus) v1.AutoscalerStatus {
	status.State, status.Message, status.Cure = v1.AutoscalerStarting, "it waits for the cluster's API", "check the control plane"
	return status
}

// run starts the autoscaler once the cluster's API answers, since it exits otherwise.
func (r *autoscalerReconciler) run(ctx context.Context, cluster *v1.ManagedCluster, revision *v1.ClusterRevisionSpec, pin v1.AutoscalerPin) (v1.AutoscalerStatus, error) {
	key, status := client.ObjectKeyFromObject(cluster), v1.AutoscalerStatus{Version: pin.Version}
	config, err := r.workloads.GetRESTConfig(ctx, key)
	if old := cluster.Status.Autoscaler; errors.Is(err, clustercache.ErrClusterNotConnected) && old != nil && old.State == v1.AutoscalerRunning {
		// After a restart the connection is missing for a moment, and a longer loss is the cluster's own news.
		return *old, nil
	} else if errors.Is(err, clustercache.ErrClusterNotConnected) {
		return awaitingAPI(status), nil
	} else if err != nil {
		return status, err
	}
	attendant, err := attendantOf(key, revision, pin, config)
	if err != nil {
		return status, err
	}
	process, err := r.runner.Attend(ctx, attendant)
	status.State, status.Cure = v1.AutoscalerFailing, "see "+process.Log
	if !r.runner.Host().Pods {
		status.Cure += " on the manager's host"
	}
	switch {
	case err != nil:
		status.Message, status.Cure = finding.Printable(err.Error()), "let the manager pull that image, or put it in the Site's mirror"
	case process.Deaths > 0 && process.Uptime < steadyAfter:
		status.Message = "it keeps exiting: " + finding.Printable(process.Cause)
	case process.Uptime == 0 && process.Cause != "":
		status.Message = "it has not started: " + finding.Printable(process.Cause)
	case process.Uptime > 0 && r.hasReported(ctx, key):
		status.State, status.Cure = v1.AutoscalerRunning, ""
	default:
		status.State, status.Message = v1.AutoscalerStarting, "it has yet to look at the cluster"
	}
	return status, nil
}

func attendantOf(key client.ObjectKey, revision *v1.ClusterRevisionSpec, pin v1.AutoscalerPin, config *rest.Config) (component.Attendant, error) {
	// Only these are copied, so that no plugin or path comes along.
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{key.Name: {Server: config.Host, TLSServerName: config.ServerName, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{key.Name: {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}},
		Contexts:       map[string]*clientcmdapi.Context{key.Name: {Cluster: key.Name, AuthInfo: key.Name}},
		CurrentContext: key.Name,
	})
	if err != nil {
		return component.Attendant{}, fmt.Errorf("making the autoscaler's kubeconfig: %w", err)
	}
	// The program runs on the manager's host, so no tenant's own mirror or proxy may say what it is.
	way := egress.OfSite(revision.Site)
	return component.Attendant{
		Cluster: key, Name: "autoscaler-" + revision.ID, Component: autoscaler.Component, Version: pin.Version,
		Image:     component.Image{Ref: pin.Repository + ":" + pin.Version, Program: autoscaler.Program, Egress: way},
		Namespace: v1.CredentialsNamespace, ServiceAccount: autoscaler.Account(key.Name, revision.ID),
		Kubeconfig: kubeconfig, HealthPath: autoscaler.HealthPath,
		Args: func(managerKubeconfig, clusterKubeconfig, address string) []string {
			return autoscaler.Args(key, managerKubeconfig, clusterKubeconfig, address)
		},
	}, nil
}

func (r *autoscalerReconciler) hasReported(ctx context.Context, key client.ObjectKey) bool {
	ctx, cancel := context.WithTimeout(ctx, workloadTimeout)
	defer cancel()
	var report corev1.ConfigMap
	cluster, err := r.workloads.GetUncachedClient(ctx, key)
	return err == nil && cluster.Get(ctx, autoscaler.Report, &report) == nil && autoscaler.IsRunning(&report)
}
