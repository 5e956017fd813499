package workload

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	etcdPort = 2379
	// certificateLife is kubeadm's default.
	certificateLife = 365 * 24 * time.Hour
)

// Dial implements kubeapi.Cluster. Only etcd and the API server have ports.
func (c *Cluster) Dial(namespace, pod string, port int) (net.Conn, error) {
	if r := c.record.Load(); namespace == metav1.NamespaceSystem {
		if node, ok := strings.CutPrefix(pod, "etcd-"); ok && port == etcdPort {
			return c.dialEtcd(node)
		}
		if node, ok := strings.CutPrefix(pod, apiServerName+"-"); ok && r.runs(node) {
			return c.showCertificate(r.Machines[node])
		}
	}
	return nil, fmt.Errorf("nothing listens on port %d of %s/%s", port, namespace, pod)
}

// showCertificate only shakes hands, which is how Cluster API learns when a machine's certificates expire.
func (c *Cluster) showCertificate(machine Machine) (net.Conn, error) {
	certificate, err := c.authorities.Load().api.issue(apiServerName, machine.StartedAt.Add(certificateLife))
	if err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		server := tls.Server(far, &tls.Config{Certificates: []tls.Certificate{certificate}, SessionTicketsDisabled: true, MinVersion: tls.VersionTLS12})
		if server.HandshakeContext(context.Background()) == nil {
			_, _ = io.Copy(io.Discard, server)
		}
	}()
	return near, nil
}
