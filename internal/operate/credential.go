package operate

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

// How long, and how often, to look for the answer to a request for access.
const (
	AccessTimeout   = 30 * time.Second
	AccessPollEvery = 25 * time.Millisecond
)

// Credential is one that is wanted, for a cluster or for a tenant.
type Credential interface {
	// Request returns the object that is sent, and that then holds the answer.
	Request() v1.Access
	// ContextName tells it from any other that the same manager issues.
	ContextName() string
	// Kubeconfig joins the answer and the key.
	Kubeconfig(key *credential.Key) (*clientcmdapi.Config, error)
	// NotIssued words a failure.
	NotIssued(why string) error
}

// Obtain has the manager issue a credential for a key that never leaves this process.
func (m *Manager) Obtain(ctx context.Context, wanted Credential, ttl time.Duration) (*clientcmdapi.Config, error) {
	key, err := m.request(ctx, wanted.Request(), ttl, wanted.NotIssued)
	if err != nil {
		return nil, err
	}
	return wanted.Kubeconfig(key)
}

// request leaves the answer in the object, and returns the key that it is for.
func (m *Manager) request(ctx context.Context, access v1.Access, ttl time.Duration, notIssued func(why string) error) (*credential.Key, error) {
	key, err := credential.NewKey()
	if err != nil {
		return nil, err
	}
	*access.Request() = v1.AccessRequest{PublicKey: key.PublicPEM, ExpirationSeconds: int32(ttl / time.Second)}
	switch err := m.Create(ctx, access); {
	case IsMissingNamespace(err):
		return nil, Refuse("the manager has no namespace %s; create it there first, with \"kubectl create namespace\" and the manager's kubeconfig", finding.Quote(m.Namespace))
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("%s issues no credentials; if it is an older Slipway, restart it with this one", m.Config.Host)
	case err != nil:
		return nil, fmt.Errorf("asking the manager for a credential: %w", err)
	}

	answer := access.Answer()
	err = wait.PollUntilContextTimeout(ctx, AccessPollEvery, AccessTimeout, false, func(ctx context.Context) (bool, error) {
		err := m.Get(ctx, client.ObjectKeyFromObject(access), access)
		return answer.ExpiresAt != nil || meta.IsStatusConditionTrue(answer.Conditions, v1.ConditionStalled), err
	})
	if answer.ExpiresAt == nil || !access.Revocable() {
		// The manager deletes one that is left behind.
		_ = m.Delete(context.WithoutCancel(ctx), access)
	}
	switch {
	case answer.ExpiresAt != nil:
		return key, nil
	case err != nil && !errors.Is(err, context.DeadlineExceeded):
		return nil, err
	}
	return nil, notIssued(ProgressOf(access))
}

// ProgressOf says how far the manager has come with a request.
func ProgressOf(access v1.Access) string {
	if ready := meta.FindStatusCondition(access.Answer().Conditions, v1.ConditionReady); ready != nil {
		return finding.Printable(ready.Message)
	}
	return "the manager has not answered; see \"slipway status\""
}

// OneContext names the entries as kubeadm does.
func OneContext(clusterName, userName, namespace string, cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) *clientcmdapi.Config {
	name := userName + "@" + clusterName
	return &clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{clusterName: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{userName: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: clusterName, AuthInfo: userName, Namespace: namespace}},
		CurrentContext: name,
	}
}
