//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/test/harness"
)

// claimedVersion is older than the real image of its minor, so nothing takes it unasked.
const claimedVersion = "1.34.2"

func (c cluster) catchesMislabelledImage(t *testing.T) {
	images := harness.Decode[v1.NodeImageList](t, c.Must(t, "get", "images", "-o", "json")).Items
	honest := images[slices.IndexFunc(images, func(image v1.NodeImage) bool { return image.Spec.Version == middleVersion })].Spec.Ref
	declare := func(ref string) string {
		return c.Write(t, "image.yaml", fmt.Sprintf(
			"{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: mislabelled}, spec: {site: local, os: debian, version: %s, ref: %s}}", claimedVersion, ref))
	}
	refused := c.Run(t, "apply", "-f", declare(honest))
	assert.Equal(t, 2, refused.Code, "where the site's record shows the mistake, no machine is needed to find it")
	assert.Contains(t, refused.Stderr, "holds Kubernetes "+middleVersion)

	c.Must(t, "apply", "-f", declare(relabel(t, honest, claimedVersion)))
	old := c.names(t, "lag")[0]
	result := c.Run(t, "upgrade", c.name, "--group", "lag", "--to", claimedVersion, "--yes", "--wait", "--timeout", longWait.String())
	cause := `node shop-lag-\w{5} ` + regexp.QuoteMeta(`runs kubelet `+middleVersion+`, but its NodeImage "mislabelled" declares `+claimedVersion)
	assert.Equal(t, 1, result.Code)
	assert.Regexp(t, "stalled: .*"+cause, result.Stderr)
	assert.Equal(t, v1.ConditionStalled, c.await(t, v1.ReasonKubeletMismatch, cause).State)

	// Once Cluster API has tried to go on, the old worker's staying is no matter of timing.
	harness.Eventually(t, func(collect *assert.CollectT) {
		var sets clusterv1.MachineSetList
		require.NoError(collect, c.admin.List(t.Context(), &sets, client.MatchingLabels{v1.LabelNodeGroup: "lag"}))
		assert.True(collect, slices.ContainsFunc(sets.Items, func(set clusterv1.MachineSet) bool {
			return set.Spec.Template.Spec.Version == "v"+middleVersion && *set.Spec.Replicas == 0
		}))
	})
	c.await(t, v1.ReasonKubeletMismatch, cause)
	var node corev1.Node
	require.NoError(t, c.Workload(t, c.name).Get(t.Context(), client.ObjectKey{Name: old}, &node))
	assert.True(t, isReady(node) && !node.Spec.Unschedulable, "the old worker still serves")

	c.change(t, "upgrade", c.name, "--group", "lag", "--to", "1.33")
	assert.Equal(t, []string{old}, c.names(t, "lag"), "going back removes only the wrong machine")
	c.Must(t, "delete", "nodeimage", "mislabelled")
}

// relabel copies an image's record under a ref of its own, with a version that
// its kubelet does not have. The original is only read.
func relabel(t *testing.T, original, version string) (ref string) {
	t.Helper()
	path := func(ref string) string { return filepath.Join(siteDirectory, "images", "refs", ref+".json") }
	data, err := os.ReadFile(path(original))
	require.NoError(t, err)
	var record map[string]any
	require.NoError(t, json.Unmarshal(data, &record))

	ref = fmt.Sprint("test-mislabelled-", os.Getpid())
	record["ref"], record["version"] = ref, version
	data, err = json.Marshal(record)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path(ref), data, 0o644))
	t.Cleanup(func() { assert.NoError(t, os.Remove(path(ref))) })
	return ref
}
