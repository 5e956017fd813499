// Package names derives every name and ID that Slipway gives to something.
// Stored objects and running machines bear these names, so a change here needs
// a new renderer revision.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

const (
	// MaxNode leaves 15 of a label value's 63 characters to tools that put a
	// prefix before a node's name.
	MaxNode = 48

	// ControlPlane is what the control plane is called beside node groups.
	ControlPlane = "control-plane"
	// ControlPlaneInNode stands for the control plane in a node's name.
	ControlPlaneInNode = "cp"

	// HostedNamespace holds, in a hosting cluster, the control planes of others.
	HostedNamespace = "hosted-control-planes"
	// HostedEndpointLabel is on the Service of one whose address is from the ledger.
	HostedEndpointLabel = "slipway.dev/hosted-endpoint"

	// randomLength is how many characters Cluster API puts for {{ .random }}.
	randomLength = 5
)

// ClusterID identifies a cluster in places that have no namespaces, such as a
// host or a cloud. The UID tells apart clusters of one name in two managers.
func ClusterID(namespace, name, uid string) string {
	return digest(10, namespace, name, uid)
}

// Group names the objects of a control plane or node group. Without the hash,
// group "c" of cluster "a-b" would collide with group "b-c" of cluster "a".
func Group(cluster, group string) string {
	return cluster + "-" + group + "-" + digest(5, cluster, group)
}

// Template names an immutable template by its owner and its content.
func Template(cluster, group string, content []byte) string {
	return cluster + "-" + group + "-" + digest(8, cluster, group, string(content))
}

// Credentials names a cluster's own copy of its Site's credentials.
func Credentials(clusterID string) string { return "site-credentials-" + clusterID }

// JournalKey names the Secret that seals what a cluster holds of its own records.
func JournalKey(clusterID string) string { return "journal-key-" + clusterID }

// ProxiedAPI is the TLS server name by which an agent tells a cluster's API from others. No DNS has it.
func ProxiedAPI(clusterID string) string { return clusterID + ".api-proxy.slipway.internal" }

// Addon names a ClusterAddon. Neither part can hold a dot, so no two share a name.
func Addon(cluster, addon string) string { return cluster + "." + addon }

// StorageClass names the class of one of a cloud's types, which may be called anything, unlike any that is taken.
func StorageClass(prefix, kind string, taken []string) string {
	const maxLength = 50
	words := strings.FieldsFunc(strings.ToLower(kind), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(append([]string{prefix}, words...), "-")
	if len(name) > maxLength || len(words) == 0 && kind != "" || slices.Contains(taken, name) {
		return strings.TrimRight(name[:min(len(name), maxLength)], "-") + "-" + digest(8, kind)
	}
	return name
}

// NodePattern is the Cluster API naming template for a group's machines. The
// machine, its host name and its Node all get the resulting name.
func NodePattern(cluster, group string) string {
	return cluster + "-" + group + "-{{ .random }}"
}

// AnyNodeSuffix is a regular expression for what follows a cluster's name in those of its nodes.
const AnyNodeSuffix = `-[-a-z0-9]+-[a-z0-9]{5}`

// NodeLength is the length of the names that NodePattern gives.
func NodeLength(cluster, group string) int {
	return len(cluster) + 1 + len(group) + 1 + randomLength
}

// CompareGroups orders groups by name, with the control plane first.
func CompareGroups(a, b string) int {
	rank := func(group string) string {
		if group == ControlPlane {
			return ""
		}
		return group
	}
	return strings.Compare(rank(a), rank(b))
}

func digest(length int, parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])[:length]
}
