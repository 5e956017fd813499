package site

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Addons is what runs inside a cluster on behalf of its cloud.
type Addons struct {
	// CloudController has no name at a site that has none.
	CloudController Release
	// NodesWait says that no node works until a cloud controller has seen it.
	NodesWait bool
	// Balancers says that the cloud gives LoadBalancer Services their addresses.
	Balancers bool
	// NodeRanges hold every address that a node may have. They are empty if that is not known.
	NodeRanges []string

	Disks, Shares Driver

	// Setup turns the workloads' credentials into what those releases read.
	Setup func(Credentials) (Setup, error)
}

// WithoutDrivers returns those of a site that has neither a cloud controller nor a storage driver.
func WithoutDrivers(revision *v1.ClusterRevisionSpec) *Addons {
	return &Addons{NodeRanges: NodeRanges(revision)}
}

// NodeRanges is for the Addons of a cluster that may be on one of its Site's networks.
func NodeRanges(revision *v1.ClusterRevisionSpec) []string {
	if networks := revision.Site.Networks; len(networks) > 0 && networks[0].DHCP {
		return []string{networks[0].CIDR}
	}
	return spec.Prefixes(revision.Reserved.NodeAddresses...)
}

// Release is a chart or a manifest that the catalogue pins.
type Release struct {
	Name, Component string
	// Namespace is kube-system if empty.
	Namespace string
	// Values encodes as the chart's.
	Values any
	// MaxReplicas, if set, bounds its Deployments.
	MaxReplicas int32
}

// Driver is one kind of storage. Its last release is the one that takes the user's values.
type Driver struct {
	Releases    []Release
	Provisioner string
	// Types each get a class. One whose name is empty leaves the choice to the cloud.
	Types []StorageType
	// Default is the name of the type that claims get.
	Default string
}

// StorageType is one of a cloud's.
type StorageType struct {
	Name       string
	Parameters map[string]string
}

// Setup is made from credentials, and is as secret as they are.
type Setup struct {
	Objects []any
	// Authority, in PEM form, has signed the cloud's certificate.
	Authority []byte
}

// Secret returns an object for a Setup.
func Secret(namespace, name string, data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: data,
	}
}

// Inspector is a Connection to a cloud of which add-ons need to know more than the Site says.
type Inspector interface {
	// Facts asks when a cluster is new or refreshed. What it cannot learn stays as the revision has it.
	Facts(ctx context.Context, r finding.Report, revision *v1.ClusterRevisionSpec) v1.SiteFacts
}

// InOldOrder names a cloud's types with the new ones last, so that no class loses its name to a newcomer.
func InOldOrder[T any](old []string, types []T, nameOf func(T) string) []string {
	const maxTypes = 50
	var now []string
	for _, t := range types {
		now = append(now, nameOf(t))
	}
	slices.Sort(now)
	names := slices.DeleteFunc(slices.Clone(old), func(name string) bool { return !slices.Contains(now, name) })
	for _, name := range now {
		if name != "" && !slices.Contains(names, name) && len(names) < maxTypes {
			names = append(names, name)
		}
	}
	return names
}

// RefuseCloudProviderFlag is for a site whose kubelets always have it. The report is about the cluster's spec.
func RefuseCloudProviderFlag(r finding.Report, cluster *v1.ManagedClusterSpec) {
	if _, given := cluster.Kubelet.ExtraArgs["cloud-provider"]; given {
		r.Field("kubelet.extraArgs.cloud-provider").Error("the site sets this flag", "remove it")
	}
}

// Config writes the dialect of INI that cloud controllers read with gcfg.
type Config struct{ text strings.Builder }

var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`)

// Section starts one. Its subsection may be empty.
func (c *Config) Section(name, subsection string) {
	if subsection != "" {
		name += ` "` + configEscapes.Replace(subsection) + `"`
	}
	fmt.Fprintf(&c.text, "[%s]\n", name)
}

// Set adds a value, unless it is empty.
func (c *Config) Set(key, value string) {
	if value != "" {
		fmt.Fprintf(&c.text, "%s = \"%s\"\n", key, configEscapes.Replace(value))
	}
}

// Bytes returns the file.
func (c *Config) Bytes() []byte { return []byte(c.text.String()) }
