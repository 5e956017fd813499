package controllers

import (
	"bytes"
	"context"
	"errors"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/cluster-api/util/kubeconfig"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/localinfra"
	"github.com/slipway-k8s/slipway/internal/plane"
)

const (
	followEvery = time.Second
	renewEvery  = time.Hour
)

// agent runs the local provider for a manager that has moved into a cluster, since that provider needs this host.
type agent struct {
	home   plane.Home
	scheme *runtime.Scheme
}

// Start implements manager.Runnable.
func (a agent) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if kubeconfig, err := os.ReadFile(a.home.MovedTo()); err == nil {
			if err := a.serve(ctx, kubeconfig); err != nil {
				ctrl.Log.Error(err, "The local provider cannot serve the moved manager, and tries again")
			}
		}
	}, followEvery)
	return nil
}

// serve returns once the file no longer holds that kubeconfig.
func (a agent) serve(ctx context.Context, kubeconfig []byte) error {
	api, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return err
	}
	api.QPS = -1
	mgr, err := ctrl.NewManager(api, ctrl.Options{
		Scheme: a.scheme, Metrics: metricsserver.Options{BindAddress: "0"}, Logger: ctrl.Log.WithName("agent"),
		Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}}},
		// The plane's own local provider has the same names.
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go wait.UntilWithContext(ctx, func(context.Context) {
		if now, _ := os.ReadFile(a.home.MovedTo()); !bytes.Equal(now, kubeconfig) {
			stop()
		}
	}, followEvery)
	renewal := manager.RunnableFunc(func(ctx context.Context) error {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := a.renew(ctx, mgr.GetAPIReader()); err != nil && ctx.Err() == nil {
				ctrl.Log.Error(err, "Cannot renew the moved manager's kubeconfig")
			}
		}, renewEvery)
		return nil
	})
	if err := errors.Join(localinfra.Setup(ctx, mgr), mgr.Add(renewal)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// renew takes up the certificate that Cluster API reissues every half year.
func (a agent) renew(ctx context.Context, moved client.Reader) error {
	var revisions v1.ClusterRevisionList
	if err := moved.List(ctx, &revisions); err != nil {
		return err
	}
	for i, revision := range revisions.Items {
		// During a move, the file is the command's to write.
		if revision.HostsManager && revision.Hold == nil {
			current, err := kubeconfig.FromSecret(ctx, moved, client.ObjectKeyFromObject(&revisions.Items[i]))
			if err != nil {
				return err
			}
			return a.home.MoveTo(current)
		}
	}
	return nil
}
