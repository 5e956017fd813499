// Package replica is what one of the manager's pods does besides running the controllers.
package replica

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/incluster"
	"github.com/slipway-k8s/slipway/internal/incluster/inventory"
	"github.com/slipway-k8s/slipway/internal/incluster/pods"
	"github.com/slipway-k8s/slipway/internal/install"
)

const (
	followEvery = 2 * time.Second
	renewEvery  = 15 * time.Second
)

var servingSecret = client.ObjectKey{Namespace: incluster.Namespace, Name: "slipway.webhook"}

// ErrRestart ends a manager whose built-in Cluster API has to come or go.
var ErrRestart = errors.New("the built-in Cluster API comes or goes")

// Replica is one of the manager's pods.
type Replica struct {
	Runner *pods.Runner

	api         *rest.Config
	certificate atomic.Pointer[tls.Certificate]
	// installing guards trusted, the authority that this replica last gave the API server.
	installing sync.Mutex
	trusted    []byte
}

// Prepare installs the manager's kinds and webhooks. Nothing that it writes passes a webhook, so it works with all replicas down.
func Prepare(ctx context.Context, api *rest.Config, fetch func(context.Context, component.Request) (*component.Release, error)) (*Replica, error) {
	c, err := pods.NewClient(api)
	if err != nil {
		return nil, err
	}
	// A chart checks nothing, and two Cluster APIs would fight over every machine.
	var findings finding.List
	others, err := inventory.Read(ctx, c)
	if err == nil {
		err = others.JudgeCore(ctx, findings.About(v1.ObjectRef{}), c)
	}
	if err != nil {
		return nil, err
	} else if findings.Refused() {
		return nil, errors.New(findings.Summary())
	}
	r := &Replica{Runner: &pods.Runner{Client: c, Server: api.Host, Fetch: fetch}, api: api}
	if r.Runner.BuiltIn, err = r.Runner.Survey(ctx); err != nil {
		return nil, err
	}
	if err := r.Runner.EnsureInventory(ctx); err != nil {
		return nil, err
	}
	return r, r.renew(ctx, true)
}

// Certificate is for tls.Config.
func (r *Replica) Certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return r.certificate.Load(), nil
}

// renew takes up the webhooks' certificate. It installs the kinds and webhooks if it is told to, or if the authority is new.
func (r *Replica) renew(ctx context.Context, reinstall bool) error {
	r.installing.Lock()
	defer r.installing.Unlock()
	issuer := r.Runner.Issuer()
	authority, err := issuer.Authority(ctx)
	if err != nil {
		return err
	}
	serving, err := issuer.Serving(ctx, servingSecret, []string{incluster.Name + "." + incluster.Namespace + ".svc"}, authority)
	if err != nil {
		return err
	}
	r.certificate.Store(&tls.Certificate{Certificate: [][]byte{serving.Certificate.Raw}, PrivateKey: serving.Key})
	if !reinstall && bytes.Equal(r.trusted, authority.CertificatePEM()) {
		return nil
	}
	err = install.Ensure(ctx, r.api, install.Options{
		Webhooks: install.Webhooks{Service: incluster.Name, Authority: authority.CertificatePEM()}, WithoutClusterAPI: !r.Runner.BuiltIn,
	})
	if err == nil {
		r.trusted = authority.CertificatePEM()
	}
	return err
}

// Setup adds a replica's upkeep to its manager.
func (r *Replica) Setup(mgr ctrl.Manager) error {
	return errors.Join(
		mgr.Add(Everywhere(r.follow)),
		mgr.Add(Everywhere(func(ctx context.Context) error {
			return repeat(ctx, renewEvery, func() (bool, error) { return false, r.renew(ctx, false) })
		})),
		mgr.Add(manager.RunnableFunc(r.lead)),
		setupTenants(mgr),
	)
}

func (r *Replica) follow(ctx context.Context) error {
	return repeat(ctx, followEvery, func() (bool, error) { return false, r.survey(ctx) })
}

func (r *Replica) survey(ctx context.Context) error {
	builtIn, err := r.Runner.Survey(ctx)
	if err == nil && builtIn != r.Runner.BuiltIn {
		return ErrRestart
	}
	return err
}

// lead installs once more, since during an upgrade a replica of the other version may have started since this one.
func (r *Replica) lead(ctx context.Context) error {
	return repeat(ctx, followEvery, func() (bool, error) {
		if err := r.survey(ctx); err != nil {
			return false, err
		}
		err := errors.Join(r.renew(ctx, true), r.Runner.RecordBuiltIn(ctx, buildinfo.Read().ClusterAPI))
		return err == nil, err
	})
}

// repeat outlasts every error but ErrRestart.
func repeat(ctx context.Context, every time.Duration, work func() (done bool, _ error)) error {
	err := wait.PollUntilContextCancel(ctx, every, true, func(context.Context) (bool, error) {
		done, err := work()
		if errors.Is(err, ErrRestart) {
			return false, err
		} else if err != nil && ctx.Err() == nil {
			ctrl.Log.Error(err, "The replica's upkeep failed, and is tried again")
		}
		return done, nil
	})
	if wait.Interrupted(err) {
		return nil
	}
	return err
}

// Everywhere is a manager.Runnable that does not wait to lead.
type Everywhere func(context.Context) error

// Start implements manager.Runnable.
func (e Everywhere) Start(ctx context.Context) error { return e(ctx) }

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (Everywhere) NeedLeaderElection() bool { return false }
