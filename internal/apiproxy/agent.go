package apiproxy

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	coordinationconfig "k8s.io/client-go/applyconfigurations/coordination/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	// probeEvery is how often a route that works is tried. One that does not is tried at each renewal.
	probeEvery     = 10 * time.Second
	probesAtOnce   = 64
	managerTimeout = 5 * time.Second
)

// Agent runs on a host that has tenants' networks as namespaces.
type Agent struct {
	// Name differs from every other agent's.
	Name string
	// Advertise is where the manager reaches the listener.
	Advertise netip.AddrPort
	// Namespaces is the folder in which the host names them.
	Namespaces string
	Manager    kubernetes.Interface
	Log        *slog.Logger

	// routes maps TLS server names to routes. They stay while the manager is away.
	routes atomic.Pointer[map[string]Route]
	// working maps a Route to when it last answered.
	working sync.Map
}

// Run serves until the context ends. It fails only if the manager refuses the agent at its start.
func (a *Agent) Run(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	a.routes.Store(&map[string]Route{})
	if err := a.renew(ctx); apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return fmt.Errorf("%w; give this agent a kubeconfig from \"slipway api-proxy login\"", err)
	}
	a.Log.Info("serving", "name", a.Name, "address", a.Advertise)
	go a.serve(ctx, listener)
	go wait.UntilWithContext(ctx, a.probe, renewEvery)
	last := ""
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := a.renew(ctx); err == nil {
			last = ""
		} else if ctx.Err() == nil && site.Steady(err) != last {
			last = site.Steady(err)
			a.Log.Error("the manager cannot be asked, so the routes stay as they are", "error", err)
		}
	}, renewEvery)

	// The manager then turns to another agent at once. Otherwise the Lease goes stale.
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), managerTimeout)
	defer cancel()
	_ = a.Manager.CoordinationV1().Leases(Namespace).Delete(leaving, a.Name, metav1.DeleteOptions{})
	return nil
}

// renew reads the routes, and says which of them work.
func (a *Agent) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, managerTimeout)
	defer cancel()
	listed, err := a.Manager.CoreV1().ConfigMaps(Namespace).Get(ctx, routesName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	routes := map[string]Route{}
	var serves []string
	for _, entry := range listed.Data {
		if route := (Route{}); json.Unmarshal([]byte(entry), &route) == nil && route.isValid() {
			routes[names.ProxiedAPI(route.Cluster)] = route
			if _, works := a.working.Load(route); works {
				serves = append(serves, route.Cluster)
			}
		}
	}
	a.routes.Store(&routes)
	slices.Sort(serves)
	lease := coordinationconfig.Lease(a.Name, Namespace).
		WithAnnotations(map[string]string{annotationAddress: a.Advertise.String(), annotationServes: strings.Join(serves, ",")}).
		WithSpec(coordinationconfig.LeaseSpec().WithRenewTime(metav1.NowMicro()).WithLeaseDurationSeconds(int32(staleAfter.Seconds())))
	_, err = a.Manager.CoordinationV1().Leases(Namespace).Apply(ctx, lease, metav1.ApplyOptions{FieldManager: "slipway-api-proxy", Force: true})
	return err
}

func (a *Agent) probe(ctx context.Context) {
	routes := *a.routes.Load()
	for known := range a.working.Range {
		if route := known.(Route); routes[names.ProxiedAPI(route.Cluster)] != route {
			a.working.Delete(route)
		}
	}
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for _, route := range routes {
		last, worked := a.working.Load(route)
		if worked && time.Since(last.(time.Time)) < probeEvery {
			continue
		}
		probes.Go(func() error {
			connection, err := a.dial(ctx, route)
			if err != nil {
				a.working.Delete(route)
			} else {
				a.working.Store(route, time.Now())
				_ = connection.Close()
			}
			if worked != (err == nil) && ctx.Err() == nil {
				a.Log.Info("a route has changed", "cluster", route.Cluster, "address", route.Address, "works", !worked, "error", err)
			}
			return nil
		})
	}
	_ = probes.Wait()
}
