//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/test/harness"
)

const answerWithin = 10 * time.Second

// runHello starts the demo's pods, and checks that one answers the other through
// a Service from another node.
func runHello(t *testing.T, w harness.Workload) {
	t.Helper()
	w.Kubectl(t, "apply", "-f", filepath.Join(harness.Root(), "hack", "demo", "hello.yaml"))
	w.Kubectl(t, "wait", "--for=condition=Available", "deployment/hello", "deployment/caller", "--timeout", harness.Patience.String())
	callsAcrossNodes(t, w)
}

func callsAcrossNodes(t *testing.T, w harness.Workload) {
	t.Helper()
	server, caller := pod(t, w, "hello"), pod(t, w, "caller")
	require.NotEqual(t, server.Spec.NodeName, caller.Spec.NodeName)
	assert.Equal(t, "Hello from a pod on "+server.Spec.NodeName+"\n", w.Kubectl(t, "exec", caller.Name, "--", "wget", "-qO-", "http://hello"))
}

func pod(t *testing.T, w harness.Workload, app string) corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	require.NoError(t, w.List(t.Context(), &pods, client.InNamespace("default"), client.MatchingLabels{"app": app}))
	require.Len(t, pods.Items, 1)
	return pods.Items[0]
}

// answersOnNodePort reaches the hello Service from the host, through a machine.
func answersOnNodePort(t *testing.T, machine explain.Machine) bool {
	_, err := greeting(t.Context(), machine.Address)
	return err == nil
}

// greeting asks a node's port 30080 once, on a new connection.
func greeting(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(address, "30080"), http.NoBody)
	if err != nil {
		return "", err
	}
	response, err := (&http.Client{Timeout: answerWithin, Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && !strings.HasPrefix(string(body), "Hello from a pod") {
		err = fmt.Errorf("%s answered %s: %q", address, response.Status, body)
	}
	return string(body), err
}

func isReady(node corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
	})
}

func machines(t *testing.T, p *harness.Plane, cluster string) []explain.Machine {
	t.Helper()
	return harness.Decode[struct{ Machines []explain.Machine }](t, p.Must(t, "describe", cluster, "-o", "json")).Machines
}

func namesOf(machines []explain.Machine) []string {
	names := make([]string, len(machines))
	for i, machine := range machines {
		names[i] = machine.Name
	}
	return names
}

// requireWhole checks that the manager, the host and the cluster itself agree on
// exactly these many machines, all ready, and returns them.
func requireWhole(t *testing.T, p *harness.Plane, cluster string, count int) []explain.Machine {
	t.Helper()
	return requireWholeAt(t, p, cluster, count, harness.NodeVersion)
}

func requireWholeAt(t *testing.T, p *harness.Plane, cluster string, count int, version string) []explain.Machine {
	t.Helper()
	known := machines(t, p, cluster)
	require.Len(t, known, count)
	require.ElementsMatch(t, namesOf(known), containers(t, clusterID(t, p, cluster)))

	var nodes corev1.NodeList
	require.NoError(t, p.Workload(t, cluster).List(t.Context(), &nodes))
	var ready []string
	for _, node := range nodes.Items {
		assert.Equal(t, "v"+version, node.Status.NodeInfo.KubeletVersion)
		if isReady(node) {
			ready = append(ready, node.Name)
		}
	}
	require.Len(t, nodes.Items, count)
	require.ElementsMatch(t, namesOf(known), ready)
	return known
}
