//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/test/harness"
)

func (c cluster) isUpgraded(t *testing.T) {
	workload, before := c.Workload(t, c.name), namesOf(machines(t, c.Plane, c.name))
	plan := harness.Decode[v1.ClusterPlanStatus](t, c.Must(t, "upgrade", c.name, "--to", "1.34", "--dry-run", "-o", "json"))
	require.Len(t, plan.Clusters, 1)
	for _, finding := range plan.Findings {
		assert.NotContains(t, finding.Problem, "disruption budget", "this one has room to spare")
	}

	service, endHistory, endVersions := startProbe(t, workload, 2), c.followMachines(t, before), followAPIServer(t, workload)
	started := time.Now()
	progress := c.change(t, "upgrade", c.name, "--to", "1.34").Stderr
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(progress)
		}
	})
	service.stop()
	seen := service.read()
	t.Logf("the upgrade took %s; the Service: %s", time.Since(started).Round(time.Second), seen)

	assert.Empty(t, seen.failures)
	assert.Less(t, seen.longestGap, answerWithin)
	assert.GreaterOrEqual(t, len(seen.pods), 4, "both pods were moved while the probe ran")

	after := namesOf(requireWhole(t, c.Plane, c.name, 5))
	assert.Equal(t, []string{"v" + oldVersion, "v" + middleVersion, "v" + harness.NodeVersion}, endVersions())

	var replaced, promised []string
	for _, change := range plan.Changes {
		replaced = append(replaced, change.Replaced...)
		promised = append(promised, slices.Repeat([]string{change.Group + " v" + change.Version}, int(change.Replace+change.Add))...)
	}
	made, peak := endHistory()
	assert.ElementsMatch(t, before, replaced)
	assert.False(t, slices.ContainsFunc(replaced, func(name string) bool { return slices.Contains(after, name) }), "one of %v is still in %v", replaced, after)
	assert.Equal(t, promised, made, "the machines made are those of the plan, in its order")
	assert.EqualValues(t, plan.Clusters[0].PeakMachines, peak)

	c.checkSettings(t)
	awaitWeb(t, workload)
	assert.Regexp(t, `:v1\.34\.3$`, workload.Kubectl(t, "get", "-n", "kube-system", "daemonset/kube-proxy", "-o", "jsonpath={..image}"))
	harness.Eventually(t, func(c *assert.CollectT) {
		var dns appsv1.Deployment
		require.NoError(c, workload.Get(t.Context(), client.ObjectKey{Namespace: "kube-system", Name: "coredns"}, &dns))
		assert.EqualValues(c, 2, dns.Status.AvailableReplicas)
	})
	assert.Contains(t, workload.Kubectl(t, "exec", "deployment/web", "--", "wget", "-qO-", "http://web.default.svc.shop.test"), "Hello from a pod")
}

// followMachines notes "GROUP VERSION" for each new machine, and the most that
// existed at once. A real machine lives far too long to slip between two looks.
func (c cluster) followMachines(t *testing.T, known []string) (end func() (made []string, peak int)) {
	known = slices.Clone(known)
	var made []string
	var peak int
	stop := repeat(t, time.Second, func(ctx context.Context) {
		var list clusterv1.MachineList
		if c.admin.List(ctx, &list) != nil {
			return
		}
		peak = max(peak, len(list.Items))
		for _, machine := range list.Items {
			if !slices.Contains(known, machine.Name) {
				known, made = append(known, machine.Name), append(made, fmt.Sprint(explain.GroupOf(&machine), " ", machine.Spec.Version))
			}
		}
	})
	return func() ([]string, int) { stop(); return made, peak }
}

// followAPIServer notes the versions that the endpoint answers with, in the order of their first answer.
func followAPIServer(t *testing.T, workload harness.Workload) (end func() []string) {
	server := discovery.NewDiscoveryClientForConfigOrDie(workload.Config).RESTClient()
	var versions []string
	stop := repeat(t, time.Second, func(ctx context.Context) {
		var info version.Info
		answer, err := server.Get().AbsPath("/version").DoRaw(ctx)
		if err == nil && json.Unmarshal(answer, &info) == nil && !slices.Contains(versions, info.GitVersion) {
			versions = append(versions, info.GitVersion)
		}
	})
	return func() []string { stop(); return versions }
}
