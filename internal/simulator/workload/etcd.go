package workload

import (
	"context"
	"hash/fnv"
	"net"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

const etcdBuffer = 8 << 10

// member is etcd on one node. It knows its cluster's membership, and holds no data.
type member struct {
	pb.UnimplementedClusterServer
	pb.UnimplementedMaintenanceServer
	cluster *Cluster
	node    string
}

// dialEtcd makes a server for one connection, so that an idle member costs nothing.
func (c *Cluster) dialEtcd(node string) (net.Conn, error) {
	m := &member{cluster: c, node: node}
	server := grpc.NewServer(grpc.Creds(credentials.NewTLS(c.authorities.Load().etcd.serving)), grpc.UnaryInterceptor(m.whileAlive))
	pb.RegisterClusterServer(server, m)
	pb.RegisterMaintenanceServer(server, m)
	listener := bufconn.Listen(etcdBuffer)
	defer listener.Close()
	go func() { _ = server.Serve(listener) }()
	return listener.Dial()
}

// whileAlive fails a dead member's calls at once. Silence would cost each caller a 15-second timeout.
func (m *member) whileAlive(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if !slices.Contains(m.cluster.record.Load().livingMembers(), m.node) {
		return nil, status.Errorf(codes.Unknown, "etcd on %s does not answer", m.node)
	}
	return handle(ctx, request)
}

func (m *member) header() *pb.ResponseHeader {
	return &pb.ResponseHeader{ClusterId: etcdID(string(m.cluster.Identity().Owner.UID)), MemberId: etcdID(m.node)}
}

func (m *member) Status(context.Context, *pb.StatusRequest) (*pb.StatusResponse, error) {
	return &pb.StatusResponse{Header: m.header(), Leader: etcdID(m.cluster.record.Load().leader())}, nil
}

func (m *member) Alarm(context.Context, *pb.AlarmRequest) (*pb.AlarmResponse, error) {
	return &pb.AlarmResponse{Header: m.header()}, nil
}

func (m *member) MemberList(context.Context, *pb.MemberListRequest) (*pb.MemberListResponse, error) {
	response := &pb.MemberListResponse{Header: m.header()}
	for _, name := range m.cluster.record.Load().Members {
		response.Members = append(response.Members, &pb.Member{ID: etcdID(name), Name: name})
	}
	return response, nil
}

func (m *member) MemberRemove(_ context.Context, request *pb.MemberRemoveRequest) (*pb.MemberRemoveResponse, error) {
	return &pb.MemberRemoveResponse{Header: m.header()}, m.cluster.change(func(_ *store.Tx, r *record) error {
		i := slices.IndexFunc(r.Members, hasID(request.ID))
		if i < 0 {
			return rpctypes.ErrGRPCMemberNotFound
		}
		if r.Members = slices.Delete(r.Members, i, i+1); !r.hasQuorum() {
			return rpctypes.ErrGRPCMemberNotEnoughStarted
		}
		return nil
	})
}

func (m *member) MoveLeader(_ context.Context, request *pb.MoveLeaderRequest) (*pb.MoveLeaderResponse, error) {
	return &pb.MoveLeaderResponse{Header: m.header()}, m.cluster.change(func(_ *store.Tx, r *record) error {
		living := r.livingMembers()
		i := slices.IndexFunc(living, hasID(request.TargetID))
		switch {
		case r.leader() != m.node:
			return rpctypes.ErrGRPCNotLeader
		case i < 0:
			return rpctypes.ErrGRPCBadLeaderTransferee
		}
		r.Leader = living[i]
		return nil
	})
}

func etcdID(name string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	return hash.Sum64()
}

func hasID(id uint64) func(name string) bool {
	return func(name string) bool { return etcdID(name) == id }
}
