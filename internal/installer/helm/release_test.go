package helm

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/release/common"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/test/harness"
)

type (
	statuses = []common.Status
	held     = map[string]string
)

// refused is applied after ConfigMaps, and the API server does not take it.
const refused = "---\napiVersion: v1\nkind: Service\nmetadata: {name: portless}\n"

func (b bench) chartOf(templates ...string) installer.Job {
	return chartJob(b.T, files{"templates/all.yaml": strings.Join(templates, "")})
}

func testInstallUpgradeAndUninstall(b bench) {
	job := chartJob(b.T, files{
		"values.yaml":        "greeting: hello\n",
		"templates/all.yaml": configMap("always", "{{ .Values.greeting }}") + "{{ if .Values.extra }}\n" + configMap("extra", "here") + "{{ end }}",
	})
	plain := job
	job.Addon.Values = raw(b.T, "{greeting: hi, extra: true}")
	require.True(b, b.install(job))
	require.Equal(b, held{"always": "hi", "extra": "here"}, b.configMaps())

	// With nothing to do, it does not even fetch.
	again := job
	again.Fetched, again.Addon.After = nil, []string{"another"}
	require.False(b, b.install(again))
	require.Equal(b, statuses{common.StatusDeployed}, b.statuses())

	require.True(b, b.install(plain))
	require.Equal(b, held{"always": "hello"}, b.configMaps())
	plain.Secret.Values = [][]byte{[]byte("greeting: psst")}
	require.True(b, b.install(plain))
	require.Equal(b, held{"always": "psst"}, b.configMaps())

	require.True(b, b.uninstall())
	require.Empty(b, b.configMaps())
	require.Empty(b, b.statuses())
	require.False(b, b.uninstall())
}

func testRepairUndoesEdits(b bench) {
	job := manifestJob(configMap("edited", "ours") + configMap("deleted", "ours"))
	b.install(job)
	b.patchConfigMap("edited", `{"data": {"value": "theirs"}, "metadata": {"annotations": null}}`)
	require.NoError(b, b.cluster.remove(b.Context(), b.live(configMap("deleted", ""))))
	job.Repair = true
	require.True(b, b.install(job))
	require.Equal(b, held{"edited": "ours", "deleted": "ours"}, b.configMaps())
}

func testAKilledInstallationIsTakenUp(b bench) {
	job := b.chartOf(configMap("main", "one"), hook("setup", "post-install"))
	kill, _ := b.start(installer.Install, job)
	first := b.awaitHook("setup", "")
	kill()
	require.Equal(b, statuses{common.StatusPendingInstall}, b.statuses())

	_, await := b.start(installer.Install, job)
	b.awaitHook("setup", first)
	b.endHook("setup")
	await()
	require.Equal(b, statuses{common.StatusFailed, common.StatusDeployed}, b.statuses())
}

func testAKilledUpgradeIsTakenUp(b bench) {
	job := b.chartOf(configMap("main", "one"))
	b.install(job)
	kill, _ := b.start(installer.Install, b.chartOf(configMap("main", "two"), configMap("new", "two"), hook("migrate", "post-upgrade")))
	b.awaitHook("migrate", "")
	kill()
	require.Equal(b, statuses{common.StatusDeployed, common.StatusPendingUpgrade}, b.statuses())

	// What is asked is what was last deployed, but no longer what the cluster has.
	require.True(b, b.install(job))
	require.Equal(b, held{"main": "one"}, b.configMaps())
	require.Equal(b, statuses{common.StatusSuperseded, common.StatusFailed, common.StatusDeployed}, b.statuses())
}

func testAKilledRemovalIsTakenUpOrUndone(b bench) {
	job := b.chartOf(configMap("main", "one"), hook("before", "pre-delete"), hook("after", "post-delete"))
	b.install(job)
	interrupt := func(before, after types.UID) (types.UID, types.UID) {
		kill, _ := b.start(installer.Uninstall, newJob())
		before = b.awaitHook("before", before)
		b.endHook("before")
		after = b.awaitHook("after", after)
		kill()
		require.Contains(b, b.statuses(), common.StatusUninstalling)
		require.Empty(b, b.configMaps())
		return before, after
	}
	before, after := interrupt("", "")
	require.True(b, b.install(job))
	require.Equal(b, held{"main": "one"}, b.configMaps())

	// The hook that has run is not run again, since what it needs is gone.
	before, after = interrupt(before, after)
	_, await := b.start(installer.Uninstall, newJob())
	b.awaitHook("after", after)
	b.endHook("after")
	await()
	require.Equal(b, before, b.awaitHook("before", ""))
	require.Empty(b, b.statuses())
}

func testFailedAttemptsLeaveNothing(b bench) {
	failure := b.refuse(manifestJob(configMap("of-install", "stray") + refused))
	require.Contains(b, failure.What, `Service "portless" is invalid: spec.ports: Required value`)
	require.Equal(b, held{"of-install": "stray"}, b.configMaps())
	b.install(manifestJob(configMap("main", "one")))
	require.Equal(b, held{"main": "one"}, b.configMaps())

	// There are more of them than the history holds.
	for i := range maxHistory {
		b.refuse(manifestJob(configMap(fmt.Sprint("of-upgrade-", i), "stray") + refused))
	}
	require.Equal(b, held{"main": "one", fmt.Sprint("of-upgrade-", maxHistory-1): "stray"}, b.configMaps())
	b.install(manifestJob(configMap("renamed", "two")))
	require.Equal(b, held{"renamed": "two"}, b.configMaps())
	require.Len(b, b.statuses(), maxHistory)
}

func testRemovalAfterAFailedUpgradeLeavesNothing(b bench) {
	kept := "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}\ndata: {value: asked}\n"
	b.install(manifestJob(configMap("old", "one") + kept))
	b.refuse(manifestJob(configMap("new", "two") + refused))
	require.Len(b, b.configMaps(), 3)
	b.uninstall()
	require.Equal(b, held{"kept": "asked"}, b.configMaps())
}

func testWhatNeverCameUpIsRemovedWithoutHooks(b bench) {
	b.refuse(b.chartOf(configMap("main", "one"), refused, hook("never-ends", "pre-delete")))
	require.True(b, b.uninstall())
	require.Empty(b, b.configMaps())
}

func testRemovalWaitsForFinalizers(b bench) {
	b.install(manifestJob(configMap("a", "free") + configMap("b", "held")))
	b.patchConfigMap("b", `{"metadata": {"finalizers": ["example.org/hold"]}}`)
	kill, _ := b.start(installer.Uninstall, newJob())
	harness.Eventually(b, func(c *assert.CollectT) { assert.Equal(c, statuses{common.StatusUninstalled}, b.statuses()) })
	kill()

	_, await := b.start(installer.Uninstall, newJob())
	require.Equal(b, held{"b": "held"}, b.configMaps())
	b.patchConfigMap("b", `{"metadata": {"finalizers": null}}`)
	await()
	require.Empty(b, b.configMaps())
	require.Empty(b, b.statuses())
}

func testAnothersReleaseIsLeftUntilItIsGiven(b bench) {
	require.NoError(b, b.work.ensureNamespaces(b.Context(), b.cluster))
	theirs, err := unpack(b.chartOf(configMap("main", "theirs")).Fetched)
	require.NoError(b, err)
	install := action.NewInstall(b.cluster.helm)
	install.ReleaseName, install.Namespace, install.WaitStrategy, install.ServerSideApply = "shop", b.cluster.namespace, kube.HookOnlyStrategy, false
	_, err = install.Run(theirs, nil)
	require.NoError(b, err)

	job := b.chartOf(configMap("main", "ours"))
	failure := b.refuse(job)
	require.Contains(b, failure.What, "that Slipway did not make")
	require.Contains(b, failure.Cure, "kubectl label secret -n foreign-release -l owner=helm,name=shop slipway.dev/addon=true")
	require.False(b, b.uninstall())
	require.Equal(b, held{"main": "theirs"}, b.configMaps())

	label := []byte(`{"metadata": {"labels": {"slipway.dev/addon": "true"}}}`)
	_, err = b.cluster.clients.CoreV1().Secrets(b.cluster.namespace).Patch(b.Context(), "sh.helm.release.v1.shop.v1", types.MergePatchType, label, metav1.PatchOptions{})
	require.NoError(b, err)
	require.True(b, b.install(job))
	require.Equal(b, held{"main": "ours"}, b.configMaps())
	require.False(b, b.install(job))
}

func testAnothersObjectIsLeft(b bench) {
	b.install(manifestJob(configMap("moved", "ours")))
	theirs := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "taken"}, Data: held{"value": "theirs"}}
	_, err := b.cluster.clients.CoreV1().ConfigMaps(b.cluster.namespace).Create(b.Context(), theirs, metav1.CreateOptions{})
	require.NoError(b, err)
	failure := b.refuse(manifestJob(configMap("moved", "ours") + configMap("taken", "ours")))
	require.Equal(b, `ConfigMap "taken" in namespace "foreign-object" exists, and is not this add-on's`, failure.What)

	b.patchConfigMap("moved", `{"data": {"value": "theirs"}, "metadata": {"annotations": {"meta.helm.sh/release-name": "another"}}}`)
	b.uninstall()
	require.Equal(b, held{"moved": "theirs", "taken": "theirs"}, b.configMaps())
}

func testAReleaseIsHandedOverAndTakenBack(b bench) {
	crd, namespace := b.definition("v1"), "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: handed-over-too}\n"
	job := b.chartOf(crd, namespace, configMap("main", `{{ .Values.who | default "ours" }}`))
	b.install(job)

	// Flux and Helm's command do this. It fails on an object that lacks the release's marks.
	upgradeAsAnother := func() {
		same, err := unpack(job.Fetched)
		require.NoError(b, err)
		upgrade := action.NewUpgrade(b.cluster.helm)
		upgrade.Namespace, upgrade.WaitStrategy, upgrade.ForceConflicts = b.cluster.namespace, kube.HookOnlyStrategy, true
		_, err = upgrade.Run("shop", same, values{"who": "theirs"})
		require.NoError(b, err)
		require.Equal(b, held{"main": "theirs"}, b.configMaps())
	}
	upgradeAsAnother()
	require.True(b, b.install(job))
	require.Equal(b, held{"main": "ours"}, b.configMaps())

	upgradeAsAnother()
	b.uninstall()
	require.Empty(b, b.configMaps())
	require.Nil(b, b.live(crd).GetDeletionTimestamp())
	require.Nil(b, b.live(namespace).GetDeletionTimestamp())
}

func testAnUnchangeableBindingIsMadeAnew(b bench) {
	binding := func(kind, role string) string {
		return fmt.Sprintf("apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: main}\nroleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}\n", kind, role)
	}
	first := binding("Role", "first")
	b.install(manifestJob(first))
	uid := b.live(first).GetUID()

	// Neither another change nor a mistake costs it its life.
	b.install(manifestJob(first + "subjects: [{kind: User, name: ann}]\n"))
	b.refuse(manifestJob(binding("Rule", "second")))
	require.Equal(b, uid, b.live(first).GetUID())

	b.install(manifestJob(binding("Role", "second")))
	require.Equal(b, "second", b.live(first).Object["roleRef"].(fields)["name"])
}

func testARefusedObjectShowsNoSecret(b bench) {
	const service = "apiVersion: v1\nkind: Service\nmetadata: {name: main}\nspec: {type: %s, ports: [{port: 80}]}\n"
	fromValues := b.chartOf(fmt.Sprintf(service, "{{ .Values.password }}"))
	fromValues.Secret.Values = [][]byte{[]byte("password: hunter2")}
	fromObjects := newJob()
	fromObjects.Addon.Manifest, fromObjects.Secret.Objects = &v1.Manifest{From: &v1.SecretKey{}}, fmt.Sprintf(service, "hunt")
	for _, job := range []installer.Job{fromValues, fromObjects} {
		failure := b.refuse(job)
		require.Contains(b, failure.What, "spec.type: Unsupported value")
		require.NotContains(b, failure.Error(), "hunt")
	}
}
