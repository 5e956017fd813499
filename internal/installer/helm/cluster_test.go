package helm

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/release/common"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/test/harness"
)

// TestInACluster has a plane stand in for one. Its API server is a real one, less the kinds that run pods.
func TestInACluster(t *testing.T) {
	t.Parallel()
	kubeconfig, err := os.ReadFile(harness.NewPlane(t, harness.Binary(t)).Up(t).Home.Kubeconfig())
	require.NoError(t, err)
	for name, test := range map[string]func(bench){
		"life":              testInstallUpgradeAndUninstall,
		"repair":            testRepairUndoesEdits,
		"killed-install":    testAKilledInstallationIsTakenUp,
		"killed-upgrade":    testAKilledUpgradeIsTakenUp,
		"killed-uninstall":  testAKilledRemovalIsTakenUpOrUndone,
		"failed-attempts":   testFailedAttemptsLeaveNothing,
		"failed-removed":    testRemovalAfterAFailedUpgradeLeavesNothing,
		"never-up":          testWhatNeverCameUpIsRemovedWithoutHooks,
		"finalizer":         testRemovalWaitsForFinalizers,
		"foreign-release":   testAnothersReleaseIsLeftUntilItIsGiven,
		"foreign-object":    testAnothersObjectIsLeft,
		"handed-over":       testAReleaseIsHandedOverAndTakenBack,
		"unchangeable":      testAnUnchangeableBindingIsMadeAnew,
		"crds-folder":       testTheCRDsFolderIsUpgraded,
		"crds-of-another":   testAFolderLeavesAnotherReleasesCRD,
		"kinds-come-and-go": testKindsMayComeLateAndGoEarly,
		"namespaces":        testNamespacesAreSharedAndKept,
		"refused-secret":    testARefusedObjectShowsNoSecret,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := &work{Job: newJob()}
			w.Kubeconfig, w.Addon.Namespace = kubeconfig, name
			c, err := w.connect()
			require.NoError(t, err)
			test(bench{t, w, c})
		})
	}
}

// bench is one test's namespace, and a look at its release shop.
type bench struct {
	*testing.T
	work    *work
	cluster *cluster
}

func (b bench) do(ctx context.Context, action installer.Action, job installer.Job) (installer.Result, error) {
	job.Action, job.Kubeconfig, job.Addon.Namespace = action, b.work.Kubeconfig, b.cluster.namespace
	return processes().Do(ctx, job)
}

// install reports whether it changed anything.
func (b bench) install(job installer.Job) bool {
	b.Helper()
	result, err := b.do(b.Context(), installer.Install, job)
	require.NoError(b, err)
	return result.Changed
}

func (b bench) refuse(job installer.Job) *installer.Failure {
	b.Helper()
	_, err := b.do(b.Context(), installer.Install, job)
	return failureOf(b.T, err)
}

func (b bench) uninstall() bool {
	b.Helper()
	result, err := b.do(b.Context(), installer.Uninstall, newJob())
	require.NoError(b, err)
	return result.Changed
}

// start runs a job until it is killed or awaited.
func (b bench) start(action installer.Action, job installer.Job) (kill, await func()) {
	ctx, cancel := context.WithCancel(b.Context())
	b.Cleanup(cancel)
	done := make(chan error, 1)
	go func() {
		_, err := b.do(ctx, action, job)
		done <- err
	}()
	return func() {
		cancel()
		require.ErrorIs(b, <-done, context.Canceled)
	}, func() { require.NoError(b, <-done) }
}

// statuses lists those of the release's revisions, oldest first.
func (b bench) statuses() (statuses []common.Status) {
	b.Helper()
	revisions, err := b.work.history(b.cluster)
	require.NoError(b, err)
	for _, revision := range slices.Backward(revisions) {
		statuses = append(statuses, revision.Info.Status)
	}
	return statuses
}

// configMaps returns each one's value.
func (b bench) configMaps() map[string]string {
	b.Helper()
	list, err := b.cluster.clients.CoreV1().ConfigMaps(b.cluster.namespace).List(b.Context(), metav1.ListOptions{})
	require.NoError(b, err)
	found := map[string]string{}
	for _, item := range list.Items {
		if value, ok := item.Data["value"]; ok {
			found[item.Name] = value
		}
	}
	return found
}

func (b bench) patchConfigMap(name, patch string) {
	b.Helper()
	_, err := b.cluster.clients.CoreV1().ConfigMaps(b.cluster.namespace).Patch(b.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	require.NoError(b, err)
}

// live returns what the cluster has of the first object in a text, or nil.
func (b bench) live(text string) *unstructured.Unstructured {
	b.Helper()
	all, err := parse([]byte(text))
	require.NoError(b, err)
	b.cluster.mapper.Reset()
	live, err := b.cluster.find(b.Context(), all[0])
	require.NoError(b, err)
	return live
}

// hook is a pod that no node runs, so it lasts until the test ends it.
func hook(name, event string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Pod\nmetadata: {name: %s, annotations: {helm.sh/hook: %s}}\nspec: {containers: [{name: main, image: none}]}\n", name, event)
}

// awaitHook waits for a pod of that name other than the one with the old UID.
func (b bench) awaitHook(name string, old types.UID) (uid types.UID) {
	b.Helper()
	harness.Eventually(b, func(c *assert.CollectT) {
		pod, err := b.cluster.clients.CoreV1().Pods(b.cluster.namespace).Get(b.Context(), name, metav1.GetOptions{})
		require.NoError(c, err)
		require.NotEqual(c, old, pod.UID)
		uid = pod.UID
	})
	return uid
}

func (b bench) endHook(name string) {
	b.Helper()
	patch := fmt.Appendf(nil, `{"status": {"phase": %q}}`, corev1.PodSucceeded)
	_, err := b.cluster.clients.CoreV1().Pods(b.cluster.namespace).Patch(b.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	require.NoError(b, err)
}
