// Package builtin holds the plane's compiled-in parts. It and the packages
// below it are the only importers of Kubernetes' and etcd's servers and of
// Cluster API's reconcilers, and only the main package links it, so that every
// other package builds and tests quickly.
package builtin

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/slipway-k8s/slipway/internal/image"
	"github.com/slipway-k8s/slipway/internal/incluster"
	"github.com/slipway-k8s/slipway/internal/installer/helm"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/plane/builtin/apiserver"
	"github.com/slipway-k8s/slipway/internal/plane/builtin/controllers"
	"github.com/slipway-k8s/slipway/internal/plane/builtin/etcd"
	"github.com/slipway-k8s/slipway/internal/plane/supervisor"
	"github.com/slipway-k8s/slipway/internal/site/all"
)

// Main runs one part, under the supervisor or a kubelet, and returns its exit code.
func Main(part string) int {
	if err := run(part); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func run(part string) error {
	if part == plane.PartHelm {
		return helm.Serve(os.Stdin, os.Stdout, supervisor.ExitWithParent)
	}
	if part == plane.PartImport {
		return image.Serve(all.Providers(), os.Stdin, os.Stdout)
	}
	home, err := plane.FindHome(os.Getenv)
	if err != nil {
		return err
	}
	if part == plane.PartFetch {
		return fetchOne(home)
	}
	if part == incluster.Part {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
		defer stop()
		return controllers.RunInCluster(ctx, home)
	}
	supervisor.ExitWithParent()
	config, err := home.Config()
	if err != nil {
		return err
	}
	go tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	switch part {
	case plane.PartEtcd:
		return etcd.Run(ctx, home, config)
	case plane.PartAPIServer:
		return apiserver.Run(ctx, home, config)
	case plane.PartControllers:
		config.LogFormat.Use(os.Stderr)
		return controllers.Run(ctx, home, config)
	}
	return fmt.Errorf("there is no part %q", part)
}
