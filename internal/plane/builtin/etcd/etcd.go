// Package etcd runs the plane's single etcd member.
package etcd

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/slipway-k8s/slipway/internal/plane"
)

const maintainEvery = 10 * time.Minute

// Run serves until the context ends.
func Run(ctx context.Context, home plane.Home, config plane.Config) error {
	server, err := embed.StartEtcd(settings(home, config))
	if err != nil {
		return fmt.Errorf("starting etcd: %w", err)
	}
	defer server.Close()

	maintenance := time.NewTicker(maintainEvery)
	defer maintenance.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-server.Err():
			return err
		case <-server.Server.StopNotify():
			return errors.New("etcd stopped")
		case <-maintenance.C:
			if err := maintain(ctx, server.Server); err != nil {
				server.GetLogger().Sugar().Warnw("maintenance failed", "error", err)
			}
		}
	}
}

func settings(home plane.Home, config plane.Config) *embed.Config {
	urls := func(address netip.AddrPort) []url.URL { return []url.URL{{Scheme: "https", Host: address.String()}} }
	mutualTLS := transport.TLSInfo{
		CertFile:       home.PKI(plane.EtcdCertificate),
		KeyFile:        home.PKI(plane.EtcdCertificate),
		TrustedCAFile:  home.PKI(plane.InternalAuthority),
		ClientCertAuth: true,
	}

	c := embed.NewConfig()
	c.Name, c.Dir, c.LogLevel = "slipway", home.EtcdData(), "warn"
	c.ListenClientUrls, c.AdvertiseClientUrls = urls(config.Etcd()), urls(config.Etcd())
	c.ListenPeerUrls, c.AdvertisePeerUrls = urls(config.EtcdPeer()), urls(config.EtcdPeer())
	c.InitialCluster = c.InitialClusterFromName(c.Name)
	c.ClientTLSInfo, c.PeerTLSInfo = mutualTLS, mutualTLS
	c.EnableGRPCGateway = false
	// Only etcd's own main sets this, and zero logs every request as slow.
	c.WarningUnaryRequestDuration = embed.DefaultWarningUnaryRequestDuration
	// A lone member elects itself, and need not first wait a second for others.
	c.TickMs, c.ElectionMs = 20, 100
	// The log is kept in memory only for other members to catch up from.
	c.SnapshotCatchUpEntries = 10
	c.QuotaBackendBytes = 8 << 30
	return c
}
