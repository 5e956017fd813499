package kubeapi

import (
	"io"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

const (
	forwardProtocol = "portforward.k8s.io"
	forwardIdle     = time.Minute
)

// forward is port forwarding, by which Cluster API reaches etcd and reads certificates.
func (c call) forward() error {
	err := c.Store.View(func(tx *store.Tx) error {
		_, err := tx.Get(store.Pods, c.Namespace, c.Name)
		return err
	})
	if err != nil {
		return err
	}
	// Clients try WebSocket first, and fall back on this answer.
	if !strings.EqualFold(c.request.Header.Get(httpstream.HeaderUpgrade), spdy.HeaderSpdy31) {
		return apierrors.NewBadRequest("a simulated cluster forwards ports over SPDY only")
	}
	if _, err := httpstream.Handshake(c.request, c.writer, []string{forwardProtocol}); err != nil {
		return nil // Handshake has answered.
	}
	connection := spdy.NewResponseUpgrader().UpgradeResponse(c.writer, c.request, func(stream httpstream.Stream, accepted <-chan struct{}) error {
		go func() {
			<-accepted
			c.relay(stream)
		}()
		return nil
	})
	if connection != nil {
		defer connection.Close()
		connection.SetIdleTimeout(forwardIdle)
		<-connection.CloseChan()
	}
	return nil
}

func (c call) relay(stream httpstream.Stream) {
	defer stream.Close()
	port, err := strconv.Atoi(stream.Headers().Get(corev1.PortHeader))
	if err != nil || stream.Headers().Get(corev1.StreamType) != corev1.StreamTypeData {
		return
	}
	pod, err := c.Cluster.Dial(c.Namespace, c.Name, port)
	if err != nil {
		return
	}
	go func() {
		defer pod.Close()
		_, _ = io.Copy(pod, stream)
	}()
	_, _ = io.Copy(stream, pod)
}
