// Package addon turns a cluster's revision into its add-ons. It is pure:
// package installer installs them, and nothing here is secret.
package addon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Cluster is what add-ons are made from.
type Cluster struct {
	Name     string
	Revision *v1.ClusterRevisionSpec
	// Cloud is nil at a site that has none.
	Cloud *site.Addons
	// Talos is zero unless the machines run it.
	Talos site.Talos
	// Minor is that of the oldest API server, since no add-on may be ahead of one.
	Minor    int
	Endpoint clusterv1.APIEndpoint
}

// Planned returns a cluster as it is once its rollout has ended. An endpoint that only the cloud will know has a stand-in.
func Planned(name string, revision *v1.ClusterRevisionSpec, provider site.Provider) Cluster {
	host := cmp.Or(revision.Cluster.Network.EndpointName, revision.Reserved.Endpoint, "endpoint.invalid")
	return Cluster{
		Name: name, Revision: revision, Cloud: provider.Addons(revision), Talos: site.TalosOf(provider, revision),
		Minor: MinorOf(revision.Image.Version), Endpoint: clusterv1.APIEndpoint{Host: host, Port: 6443},
	}
}

// MinorOf returns the 34 of 1.34.3.
func MinorOf(kubernetes string) int {
	version, _ := spec.ParseVersion(kubernetes)
	return version.Minor
}

// Addons lists the cluster's, in the order of their installation.
func (c Cluster) Addons() []v1.ClusterAddonSpec { return c.build().addons }

// Component is something to pin, and the field that asks for it.
type Component struct {
	Name, Field string
	// Unused is set where the user gives the version, or the cloud has yet to show a use for it.
	Unused bool
}

// Components lists what the catalogue has to pin.
func (c Cluster) Components() []Component { return c.build().components }

type builder struct {
	Cluster
	asked      *v1.Addons
	addons     []v1.ClusterAddonSpec
	components []Component
}

func (c Cluster) build() *builder {
	b := &builder{Cluster: c, asked: &c.Revision.Cluster.Addons}
	for _, part := range []func(){b.network, b.cloud, b.talos, b.certificates, b.metrics, b.ingress, b.flux, b.hosting, b.own} {
		part()
	}
	way := egress.Of(c.Revision)
	for i := range b.addons {
		added := &b.addons[i]
		added.Cluster = c.Name
		if pods := &added.Pods; added.Stage != v1.StageSecrets && added.Stage != v1.StageSettings {
			pods.Mirror, pods.Flat, pods.CABundle = way.Mirror, way.Flat, way.CABundle
			if way.Environment() != nil {
				pods.HTTPProxy, pods.HTTPSProxy, pods.NoProxy = way.HTTPProxy, way.HTTPSProxy, append(slices.Clone(way.NoProxy), c.Endpoint.Host)
			}
		}
	}
	b.addons = InOrder(b.addons)
	return b
}

// InOrder sorts by stage, and puts each after those that it names. It keeps all, even in a circle.
func InOrder(addons []v1.ClusterAddonSpec) (ordered []v1.ClusterAddonSpec) {
	addons = slices.SortedStableFunc(slices.Values(addons), func(a, b v1.ClusterAddonSpec) int { return cmp.Compare(a.Stage, b.Stage) })
	taken := make([]bool, len(addons))
	var take func(int)
	take = func(i int) {
		if taken[i] {
			return
		}
		taken[i] = true
		for earlier := range addons {
			if slices.Contains(addons[i].After, addons[earlier].Name) {
				take(earlier)
			}
		}
		ordered = append(ordered, addons[i])
	}
	for i := range addons {
		take(i)
	}
	return ordered
}

// block is a built-in add-on's part of the spec.
type block struct {
	key string
	v1.Addon
}

func (k block) field() string { return "spec.addons." + k.key }

// beside is the block as a release takes it that only helps the main one.
func (k block) beside() block { return block{k.key, v1.Addon{AddonSwitch: k.AddonSwitch}} }

func (b *builder) release(from block, stage v1.AddonStage, release site.Release, pods v1.AddonPods) {
	b.components = append(b.components, Component{Name: release.Component, Field: from.field(), Unused: from.Version != "" || from.IsUnmanaged()})
	pin, _ := PinOf(b.Revision, release.Component, b.Minor)
	pods.MaxReplicas, pods.OnWorkers = release.MaxReplicas, spec.IsHosted(&b.Revision.Cluster)
	if pods.OnWorkers && pods.MaxReplicas > 0 {
		pods.MaxReplicas = b.spare()
	}
	added := v1.ClusterAddonSpec{
		Name: release.Name, Namespace: cmp.Or(release.Namespace, metav1.NamespaceSystem), Field: from.field(), Stage: stage,
		Pinned: from.Repository == "", Pods: pods, Unmanaged: from.IsUnmanaged(),
	}
	if pin.SHA256 != "" {
		added.Manifest = &v1.Manifest{URL: cmp.Or(from.Repository, pin.Source), SHA256: pin.SHA256, Version: pin.Version}
	} else {
		added.Chart = &v1.Chart{Repository: cmp.Or(from.Repository, pin.Source), Name: pin.Chart, Version: cmp.Or(from.Version, pin.Version)}
		added.Values, added.ValuesFrom = from.Values, from.ValuesFrom
		if release.Values != nil {
			added.Defaults = &runtime.RawExtension{Raw: encode(release.Values)}
		}
	}
	b.addons = append(b.addons, added)
}

// settings adds objects that a release reads. They are a release of their own, since that one has to define their kinds first.
func (b *builder) settings(from block, name, namespace string, objects ...any) {
	b.addons = append(b.addons, v1.ClusterAddonSpec{
		Name: name, Namespace: namespace, Field: from.field(), Stage: v1.StageSettings, Unmanaged: from.IsUnmanaged(),
		Manifest: &v1.Manifest{Content: Manifest(objects...)},
	})
}

func (b *builder) own() {
	for i, chart := range b.asked.Charts {
		if !chart.IsOff() {
			b.addons = append(b.addons, v1.ClusterAddonSpec{
				Name: chart.Name, Namespace: cmp.Or(chart.Namespace, chart.Name), Field: finding.Element("spec.addons.charts", i),
				Stage: v1.StageUser, After: chart.After, Unmanaged: chart.IsUnmanaged(), Values: chart.Values, ValuesFrom: chart.ValuesFrom,
				Chart: &v1.Chart{Repository: chart.Repository, Name: cmp.Or(chart.Chart, chart.Name), Version: chart.Version, Login: chart.Login},
			})
		}
	}
	for i, manifest := range b.asked.Manifests {
		if !manifest.IsOff() {
			b.addons = append(b.addons, v1.ClusterAddonSpec{
				Name: manifest.Name, Namespace: cmp.Or(manifest.Namespace, metav1.NamespaceDefault), Field: finding.Element("spec.addons.manifests", i),
				Stage: v1.StageUser, After: manifest.After, Unmanaged: manifest.IsUnmanaged(),
				Manifest: &v1.Manifest{Content: manifest.Content, From: manifest.From, URL: manifest.URL, SHA256: manifest.SHA256},
			})
		}
	}
}

// PinOf returns a component's pin beside a minor: that minor's, or else the nearest before it, or else the first.
func PinOf(revision *v1.ClusterRevisionSpec, component string, minor int) (found v1.AddonPin, ok bool) {
	for _, pin := range revision.AddonPins {
		if pin.Component == component && (!ok || int(pin.Kubernetes) <= minor) {
			found, ok = pin, true
		}
	}
	return found, ok
}

// object is one of a kind whose Go type Slipway does not link.
type object struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            any               `json:"spec"`
}

func newObject(apiVersion, kind, name string, spec any) object {
	return object{metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}, metav1.ObjectMeta{Name: name}, spec}
}

// Manifest encodes objects as a stream of YAML documents.
func Manifest(objects ...any) string {
	var text strings.Builder
	for _, object := range objects {
		fmt.Fprintf(&text, "---\n%s\n", encode(object))
	}
	return text.String()
}

// encode sorts keys, as the API server does, so that values equal their stored selves. It panics only on a wrong Go type.
func encode(value any) []byte {
	var generic any
	data, err := json.Marshal(value)
	if err = cmp.Or(err, json.Unmarshal(data, &generic)); err == nil {
		data, err = json.Marshal(generic)
	}
	if err != nil {
		panic(fmt.Sprintf("addon: cannot encode %T: %v", value, err))
	}
	return data
}

type enabled struct {
	Enabled bool `json:"enabled"`
}

type named struct {
	Name string `json:"name"`
}
