package helm

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/test/harness"
)

func (b bench) group() string { return b.cluster.namespace + ".example.org" }

// definition stores v1, and serves only the given versions.
func (b bench) definition(served ...string) string {
	var versions []string
	for _, version := range []string{"v1", "v2"} {
		versions = append(versions, fmt.Sprintf("{name: %s, served: %t, storage: %t, schema: {openAPIV3Schema: {type: object}}}",
			version, strings.Contains(strings.Join(served, " "), version), version == "v1"))
	}
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%s}
spec: {group: %[1]s, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [%s]}
`, b.group(), strings.Join(versions, ", "))
}

func (b bench) widget(version, name string) string {
	return fmt.Sprintf("---\napiVersion: %s/%s\nkind: Widget\nmetadata: {name: %s}\n", b.group(), version, name)
}

func (b bench) served() (versions []string) {
	for _, kind := range definedBy(b.live(b.definition())) {
		versions = append(versions, kind.Version)
	}
	return versions
}

func named(name string, job installer.Job) installer.Job {
	job.Addon.Name = name
	return job
}

func testTheCRDsFolderIsUpgraded(b bench) {
	chart := func(newest string, served ...string) installer.Job {
		return chartJob(b.T, files{
			"Chart.yaml":                   chartHead + "dependencies: [{name: unused, version: 1.0.0, condition: unused.enabled}]\n",
			"values.yaml":                  "unused: {enabled: false}\n",
			"charts/unused/Chart.yaml":     "apiVersion: v2\nname: unused\nversion: 1.0.0\n",
			"charts/unused/crds/some.yaml": configMap("of-a-subchart-that-is-off", "here"),
			"crds/widgets.yaml":            b.definition(served...),
			"templates/all.yaml":           b.widget(newest, "one") + configMap("sees", fmt.Sprintf(`is-{{ .Capabilities.APIVersions.Has "%s/%s" }}`, b.group(), newest)),
		})
	}
	b.install(chart("v1", "v1"))
	require.Equal(b, held{"sees": "is-true"}, b.configMaps())
	uid := b.live(b.widget("v1", "one")).GetUID()

	b.install(chart("v2", "v1", "v2"))
	require.Equal(b, held{"sees": "is-true"}, b.configMaps())
	require.Equal(b, uid, b.live(b.widget("v2", "one")).GetUID())

	b.uninstall()
	require.Nil(b, b.live(b.widget("v2", "one")))
	require.Equal(b, []string{"v1", "v2"}, b.served())
}

func testAFolderLeavesAnotherReleasesCRD(b bench) {
	definitions := named("definitions", manifestJob(b.definition("v1", "v2")))
	b.install(definitions)
	job := chartJob(b.T, files{"crds/widgets.yaml": b.definition("v1")})
	b.install(job)
	require.Equal(b, []string{"v1", "v2"}, b.served())

	_, err := b.do(b.Context(), installer.Uninstall, definitions)
	require.NoError(b, err)
	job.Repair = true
	b.install(job)
	require.Equal(b, []string{"v1"}, b.served())
}

func testKindsMayComeLateAndGoEarly(b bench) {
	awaitUnserved := func(version string) {
		harness.Eventually(b, func(c *assert.CollectT) {
			b.cluster.mapper.Reset()
			_, err := b.cluster.mapper.RESTMapping(schema.GroupKind{Group: b.group(), Kind: "Widget"}, version)
			assert.Error(c, err)
		})
	}
	job := manifestJob(b.widget("v1", "stays") + b.widget("v1", "dropped"))
	failure := b.refuse(job)
	require.Equal(b, installer.TooEarly, failure.Kind)
	require.Contains(b, failure.What, `the cluster has no kind "Widget"`)
	b.install(named("definitions", manifestJob(b.definition("v1"))))
	b.install(job)

	b.install(named("definitions", manifestJob(b.definition("v2"))))
	awaitUnserved("v1")
	b.install(manifestJob(b.widget("v2", "stays") + configMap("main", "one")))
	require.NotNil(b, b.live(b.widget("v2", "stays")))
	require.Nil(b, b.live(b.widget("v2", "dropped")))

	require.NoError(b, b.cluster.remove(b.Context(), b.live(b.definition())))
	awaitUnserved("v2")
	b.uninstall()
	require.Empty(b, b.configMaps())
}

func testNamespacesAreSharedAndKept(b bench) {
	namespace := func(label string) string {
		return fmt.Sprintf("---\napiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {%s: set}}\n", b.cluster.namespace, label)
	}
	b.install(named("first", manifestJob(configMap("of-first", "here"))))
	b.install(named("second", manifestJob(namespace("second"))))
	b.install(manifestJob(namespace("third")))
	b.uninstall()
	live := b.live(namespace("any"))
	require.Nil(b, live.GetDeletionTimestamp())
	require.Subset(b, live.GetLabels(), held{"second": "set", "third": "set"})

	credentials := named("credentials", newJob())
	credentials.Addon.CloudCredentials, credentials.Secret.Objects = true, "apiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: of-a-driver}\n"
	b.install(credentials)
	require.NotNil(b, b.live(credentials.Secret.Objects))
}
