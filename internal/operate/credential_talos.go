package operate

import (
	"context"
	"fmt"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// ObtainTalos is Obtain for the API of a cluster's Talos machines. It returns the answer, and the private key in PEM.
func (m *Manager) ObtainTalos(ctx context.Context, cluster *v1.ManagedCluster, readOnly bool, ttl time.Duration) (*v1.ClusterAccessStatus, []byte, error) {
	access := accessTo(cluster, readOnly)
	access.Spec.Talos = true
	key, err := m.request(ctx, access, ttl, func(why string) error { return fmt.Errorf("cluster %s has no talosconfig: %s", cluster.Name, why) })
	if err != nil {
		return nil, nil, err
	}
	if !access.Spec.Talos {
		// Its API server has dropped the field.
		return nil, nil, fmt.Errorf("%s issues no talosconfig; if it is an older Slipway, restart it with this one", m.Config.Host)
	}
	return &access.Status, key.PrivatePEM, nil
}
