package controller

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/cluster-api/util/kubeconfig"
	"sigs.k8s.io/cluster-api/util/secret"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/custody"
)

var errNotOurs = errors.New("this manager leaves the cluster alone")

// custodian knows which manager this is, and whether a cluster is still its own.
type custodian struct {
	client client.Client
	live   client.Reader
	known  atomic.Pointer[string]
}

func newCustodian(mgr ctrl.Manager) *custodian {
	return &custodian{client: mgr.GetClient(), live: mgr.GetAPIReader()}
}

func (c *custodian) id(ctx context.Context) (string, error) {
	if id := c.known.Load(); id != nil {
		return *id, nil
	}
	id, err := custody.IDOf(ctx, c.live)
	if err == nil {
		c.known.Store(&id)
	}
	return id, err
}

// dial goes round the ClusterCache, which has no connection to a cluster that is held.
func (c *custodian) dial(ctx context.Context, key client.ObjectKey) (client.Client, error) {
	config, err := kubeconfig.FromSecret(ctx, c.live, key)
	if err != nil {
		return nil, fmt.Errorf("reading its kubeconfig: %w", err)
	}
	return custody.Dial(config)
}

// rival returns the other manager that has claimed a cluster, or "".
func (c *custodian) rival(ctx context.Context, inside client.Reader) (string, error) {
	id, err := c.id(ctx)
	if err != nil {
		return "", err
	}
	holder, err := custody.Holder(ctx, inside)
	if holder == id {
		return "", nil
	}
	return holder, err
}

// isTaken asks the cluster itself. One that does not answer must stay deletable, and so is not taken.
func (c *custodian) isTaken(ctx context.Context, key client.ObjectKey) bool {
	ctx, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	inside, err := c.dial(ctx, key)
	if err != nil {
		return false
	}
	rival, _ := c.rival(ctx, inside)
	return rival != ""
}

func (c *custodian) standDown(ctx context.Context, revision *v1.ClusterRevision, rival string) error {
	revision.Hold = v1.NewHold(v1.HoldLost)
	revision.Hold.Manager = rival
	if err := c.client.Update(ctx, revision); err != nil {
		return fmt.Errorf("standing down: %w", err)
	}
	ctrl.LoggerFrom(ctx).Info("Another manager has claimed the cluster, so this one stands down", "manager", rival)
	return nil
}

// Fence wraps the reader from which the ClusterCache takes a kubeconfig, each time
// that it connects. So Cluster API never reaches a cluster that another manager has
// claimed: with old records, it would remove etcd members that it does not know.
func Fence(mgr ctrl.Manager, secrets client.Reader) client.Reader {
	return fence{secrets, newCustodian(mgr)}
}

type fence struct {
	client.Reader
	custodian *custodian
}

// Get implements client.Reader.
func (f fence) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if err := f.Reader.Get(ctx, key, into, options...); err != nil {
		return err
	}
	config, isSecret := into.(*corev1.Secret)
	name, purpose, _ := secret.ParseSecretName(key.Name)
	if !isSecret || purpose != secret.Kubeconfig {
		return nil
	}
	revision, err := find[v1.ClusterRevision](ctx, f.custodian.client, client.ObjectKey{Namespace: key.Namespace, Name: name})
	if revision == nil {
		return err
	} else if revision.Hold != nil && !revision.Hold.Is(v1.HoldWaking) {
		return errNotOurs
	}
	inside, err := custody.Dial(config.Data[secret.KubeconfigDataName])
	if err != nil {
		return err
	}
	rival, err := f.custodian.rival(ctx, inside)
	if rival == "" {
		return err
	}
	return errors.Join(errNotOurs, f.custodian.standDown(ctx, revision, rival))
}
