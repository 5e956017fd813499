package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	accessTimeout   = 30 * time.Second
	accessPollEvery = 25 * time.Millisecond
)

// wantedCredential is one for a cluster or for a tenant.
type wantedCredential interface {
	// request returns the object that is sent, and that then holds the answer.
	request() v1.Access
	// contextName tells it from any other that the same manager issues.
	contextName() string
	kubeconfig(key *credential.Key) (*clientcmdapi.Config, error)
	// notIssued words a failure.
	notIssued(why string) error
}

func (a *app) wantedCredential(ctx context.Context, o kubeconfigOptions) (*manager, wantedCredential, error) {
	if !o.manager {
		m, cluster, err := a.namedCluster(ctx, o.args)
		if err != nil {
			return nil, nil, err
		}
		return m, newClusterCredential(cluster, o.readOnly), nil
	}
	m, err := a.connect()
	if err != nil {
		return nil, nil, err
	}
	role := v1.TenantRole(o.role)
	if o.readOnly {
		role = v1.RoleInspector
	}
	wanted, err := a.newTenantCredential(m, role)
	return m, wanted, err
}

// obtain has the manager issue a credential for a key that never leaves this process.
func (m *manager) obtain(ctx context.Context, wanted wantedCredential, ttl time.Duration) (*clientcmdapi.Config, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	key, err := credential.NewKey()
	if err != nil {
		return nil, err
	}
	access := wanted.request()
	*access.Request() = v1.AccessRequest{PublicKey: key.PublicPEM, ExpirationSeconds: int32(ttl / time.Second)}
	switch err := m.Create(ctx, access); {
	case isMissingNamespace(err):
		return nil, refuse("the manager has no namespace %s; create it there first, with \"kubectl create namespace\" and the manager's kubeconfig", finding.Quote(m.namespace))
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("%s issues no credentials; if it is an older Slipway, restart it with this one", m.config.Host)
	case err != nil:
		return nil, fmt.Errorf("asking the manager for a credential: %w", err)
	}

	answer := access.Answer()
	err = wait.PollUntilContextTimeout(ctx, accessPollEvery, accessTimeout, false, func(ctx context.Context) (bool, error) {
		err := m.Get(ctx, client.ObjectKeyFromObject(access), access)
		return answer.ExpiresAt != nil || meta.IsStatusConditionTrue(answer.Conditions, v1.ConditionStalled), err
	})
	if answer.ExpiresAt == nil || !access.Revocable() {
		// The manager deletes one that is left behind.
		_ = m.Delete(context.WithoutCancel(ctx), access)
	}
	switch {
	case answer.ExpiresAt != nil:
		return wanted.kubeconfig(key)
	case err != nil && !errors.Is(err, context.DeadlineExceeded):
		return nil, err
	}
	return nil, wanted.notIssued(progressOf(access))
}

func progressOf(access v1.Access) string {
	if ready := meta.FindStatusCondition(access.Answer().Conditions, v1.ConditionReady); ready != nil {
		return finding.Printable(ready.Message)
	}
	return "the manager has not answered; see \"slipway status\""
}

// oneContext names the entries as kubeadm does.
func oneContext(clusterName, userName, namespace string, cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) *clientcmdapi.Config {
	name := userName + "@" + clusterName
	return &clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{clusterName: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{userName: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: clusterName, AuthInfo: userName, Namespace: namespace}},
		CurrentContext: name,
	}
}
