package etcd

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver"

	"github.com/slipway-k8s/slipway/internal/plane"
)

func TestWritesAreSynced(t *testing.T) {
	c := settings(plane.Home(t.TempDir()), plane.Config{})
	assert.False(t, c.UnsafeNoFsync)
}

func startEtcd(t *testing.T, quota int64) *etcdserver.EtcdServer {
	t.Helper()
	c := embed.NewConfig()
	c.Dir, c.LogLevel, c.QuotaBackendBytes, c.TickMs, c.ElectionMs = t.TempDir(), "fatal", quota, 20, 100
	c.ListenClientUrls, c.ListenPeerUrls = nil, []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	server, err := embed.StartEtcd(c)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	<-server.Server.ReadyNotify()
	return server.Server
}

func overwrite(t *testing.T, server *etcdserver.EtcdServer) error {
	_, err := server.Put(t.Context(), &etcdserverpb.PutRequest{Key: []byte("key"), Value: make([]byte, 1<<20)})
	server.Backend().ForceCommit()
	return err
}

func requireKept(t *testing.T, server *etcdserver.EtcdServer) {
	t.Helper()
	found, err := server.Range(t.Context(), &etcdserverpb.RangeRequest{Key: []byte("key")})
	require.NoError(t, err)
	require.Len(t, found.Kvs, 1)
}

func TestCompactedSpaceIsGivenBack(t *testing.T) {
	server := startEtcd(t, 0)
	for range 40 {
		require.NoError(t, overwrite(t, server))
	}
	// History that the API server has not compacted may still be watched, and stays.
	require.NoError(t, maintain(t.Context(), server))
	require.Greater(t, server.Backend().Size(), int64(40<<20))

	_, err := server.Compact(t.Context(), &etcdserverpb.CompactionRequest{Revision: server.KV().Rev(), Physical: true})
	require.NoError(t, err)
	require.NoError(t, overwrite(t, server))
	require.NoError(t, maintain(t.Context(), server))
	assert.Less(t, server.Backend().Size(), int64(5<<20))
	requireKept(t, server)
}

func TestAFullDatabaseRecovers(t *testing.T) {
	server := startEtcd(t, 16<<20)
	for range 20 {
		_ = overwrite(t, server)
	}
	require.ErrorContains(t, overwrite(t, server), "no space")

	require.NoError(t, maintain(t.Context(), server))
	requireKept(t, server)
	require.NoError(t, overwrite(t, server))
}
