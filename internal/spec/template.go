package spec

import (
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// ValidateTemplate checks a ClusterTemplate on its own.
func ValidateTemplate(r finding.Report, object *v1.ClusterTemplate) {
	validateLabelName(r.Field("metadata.name"), object.Name)
	validateLabelName(r.Field("metadata.namespace"), object.Namespace)
	validateMetadata(r.Field("metadata"), object)
	r = r.Field("spec")
	refuseIf := func(given bool, field string) {
		if given {
			r.Field(field).Error("a template cannot have this field", "set it in the cluster")
		}
	}
	refuseIf(object.Spec.ClusterTemplate != "", "clusterTemplate")
	refuseIf(object.Spec.Paused != nil, "paused")
	refuseIf(object.Spec.Revision != "", "revision")
	validateClusterSpec(r, "", &object.Spec)
}

// WithTemplate fills in what a cluster leaves out. Blocks and maps are merged key
// by key, and a list is taken whole. Where the cluster lists node groups it has
// only those, each on top of the template's group of that name.
func WithTemplate(cluster, template *v1.ManagedClusterSpec) v1.ManagedClusterSpec {
	if template == nil {
		return *cluster.DeepCopy()
	}
	merged := overlay(template, cluster)
	keepOneForm(&merged.ControlPlane.Size, cluster.ControlPlane.Size)
	if cluster.Registry != nil {
		// Plain HTTP is allowed of one mirror, not of whichever takes its place.
		merged.Registry = cluster.Registry.DeepCopy()
	}
	for i, group := range cluster.NodeGroups {
		if j := FindGroup(template, group.Name); j >= 0 {
			merged.NodeGroups[i] = overlay(&template.NodeGroups[j], &group)
			keepOneForm(&merged.NodeGroups[i].Size, group.Size)
			keepOneCount(&merged.NodeGroups[i], group)
		}
	}
	return merged
}

// keepOneForm lets a cluster's flavor replace its template's cpu and memory, and the other way round.
func keepOneForm(merged *v1.MachineSize, own v1.MachineSize) {
	if own.Flavor != "" {
		merged.CPU, merged.Memory = own.CPU, own.Memory
	} else if own.CPU != nil || own.Memory != "" {
		merged.Flavor = ""
	}
}

// overlay panics on failure, which only a wrong Go type can cause.
func overlay[T any](under, over *T) (result T) {
	must := func(data []byte, err error) []byte {
		if err != nil {
			panic(fmt.Sprintf("spec: cannot merge %T: %v", under, err))
		}
		return data
	}
	must(nil, json.Unmarshal(must(jsonpatch.MergePatch(must(json.Marshal(under)), must(json.Marshal(over)))), &result))
	return result
}
