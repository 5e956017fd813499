package cli

import (
	"context"
	"time"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
)

func (a *app) wantedCredential(ctx context.Context, o kubeconfigOptions) (*manager, operate.Credential, error) {
	if !o.manager {
		m, cluster, err := a.namedCluster(ctx, o.args)
		if err != nil {
			return nil, nil, err
		}
		return m, operate.ClusterCredential(cluster, o.readOnly), nil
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

// obtain deletes its request even after Ctrl-C.
func (m *manager) obtain(ctx context.Context, wanted operate.Credential, ttl time.Duration) (*clientcmdapi.Config, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	return m.Obtain(ctx, wanted, ttl)
}
