package workload_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/simulator/workload"
)

func (f *fixture) etcd(t *testing.T, node string, signer workload.KeyPair) *grpc.ClientConn {
	roots := x509.NewCertPool()
	roots.AddCert(parse(t, f.etcdCA).Leaf)
	config := &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{parse(t, certificate(t, &signer, pkix.Name{CommonName: "client"}))}}
	connection, err := grpc.NewClient("passthrough:///127.0.0.1", grpc.WithTransportCredentials(credentials.NewTLS(config)),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return f.Dial("kube-system", "etcd-"+node, 2379) }))
	require.NoError(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	return connection
}

func (f *fixture) members(t *testing.T, node string) map[string]uint64 {
	list, err := pb.NewClusterClient(f.etcd(t, node, f.etcdCA)).MemberList(t.Context(), &pb.MemberListRequest{})
	require.NoError(t, err)
	members := map[string]uint64{}
	for _, member := range list.Members {
		require.NotContains(t, members, member.Name)
		members[member.Name] = member.ID
	}
	return members
}

func TestEtcdKeepsItsMembershipAndItsQuorum(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.boot(t, "cp-2", true)
	f.boot(t, "cp-3", true)
	ids := f.members(t, "cp-1")
	status := func(node string, signer workload.KeyPair) (*pb.StatusResponse, error) {
		return pb.NewMaintenanceClient(f.etcd(t, node, signer)).Status(ctx, &pb.StatusRequest{})
	}
	move := func(from, to string) error {
		_, err := pb.NewMaintenanceClient(f.etcd(t, from, f.etcdCA)).MoveLeader(ctx, &pb.MoveLeaderRequest{TargetID: ids[to]})
		return err
	}
	remove := func(node string) error {
		_, err := pb.NewClusterClient(f.etcd(t, "cp-3", f.etcdCA)).MemberRemove(ctx, &pb.MemberRemoveRequest{ID: ids[node]})
		return err
	}
	_, err := status("cp-1", f.ca)
	require.Error(t, err, "a client of the other authority")
	require.ErrorIs(t, move("cp-2", "cp-3"), rpctypes.ErrGRPCNotLeader)
	require.NoError(t, move("cp-1", "cp-3"))

	f.setFaults(t, simv1.Fault{Kind: simv1.DeadNode, Machine: "cp-1"})
	_, err = status("cp-1", f.etcdCA)
	require.ErrorContains(t, err, "does not answer")
	require.ErrorIs(t, remove("cp-2"), rpctypes.ErrGRPCMemberNotEnoughStarted)
	require.NoError(t, remove("cp-1"))

	f.restart(t)
	assert.Equal(t, map[string]uint64{"cp-2": ids["cp-2"], "cp-3": ids["cp-3"]}, f.members(t, "cp-2"))
	answer, err := status("cp-2", f.etcdCA)
	require.NoError(t, err)
	assert.Equal(t, ids["cp-3"], answer.Leader)

	f.setFaults(t, simv1.Fault{Kind: simv1.DeadNode, Machine: "cp-2"})
	_, err = new(net.Dialer).DialContext(ctx, "tcp", f.Endpoint().String())
	require.ErrorIs(t, err, syscall.ECONNREFUSED, "without a quorum")
	_, err = f.Boot(workload.Order{Name: "worker-2", Version: "v1.34.3"})
	require.ErrorIs(t, err, workload.ErrNoAPIServer)
}

func TestARestartKeepsEverythingAndRepeatsNothing(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	dead := simv1.Fault{Kind: simv1.DeadNode, Machine: "worker-1"}
	f.setFaults(t, dead, simv1.Fault{Kind: simv1.NeverBoots})
	assert.Contains(t, strings.Join(f.boot(t, "hung", false).BootLog(), "\n"), "never-boots")
	f.setFaults(t, dead)
	before, err := f.admin.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	require.NoError(t, err)
	require.Len(t, before.Items, 2)
	assert.Equal(t, corev1.TaintNodeUnreachable, before.Items[1].Spec.Taints[0].Key)

	f.restart(t)
	f.setFaults(t, dead)
	f.boot(t, "cp-1", true)
	assert.True(t, f.boot(t, "hung", false).Hung)
	after, err := f.admin.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	require.NoError(t, err)
	assert.Equal(t, before, after)
	assert.Len(t, f.members(t, "cp-1"), 1)
}

func TestATakenPortIsReportedAndTriedAgain(t *testing.T) {
	f := newFixture(t)
	f.setFaults(t, simv1.Fault{Kind: simv1.Unreachable})
	squatter, err := new(net.ListenConfig).Listen(t.Context(), "tcp", f.Endpoint().String())
	require.NoError(t, err)
	require.NoError(t, f.SetFaults(nil))
	require.ErrorContains(t, f.Serve(t.Context()), "stop what uses the port")
	require.NoError(t, squatter.Close())
	require.NoError(t, f.Serve(t.Context()))
	version, err := f.admin.ServerVersion()
	require.NoError(t, err)
	assert.Equal(t, "v1.34.3", version.GitVersion)
}
