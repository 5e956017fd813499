package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	maxPatches = 50
	// maxPatchBytes is for all values together, since each may be copied into every group.
	maxPatchBytes = 32 << 10
)

var (
	pointer = regexp.MustCompile(`^/spec(/([^/~[:cntrl:]]|~[01])+){0,20}$`)
	// secretKey matches the fields by which Cluster API and its providers refer to
	// a Secret. Through one, a patch could copy any in the namespace onto a machine.
	secretKey = regexp.MustCompile(`(?i)secret|credential|identityref|contentfrom|passwdfrom`)
)

// ownPaths are those on which ownership, the plan or the order of an upgrade rests.
var ownPaths = map[string][]string{
	"Cluster": {"/spec/infrastructureRef", "/spec/controlPlaneRef", "/spec/controlPlaneEndpoint", "/spec/clusterNetwork", "/spec/topology", "/spec/paused"},
	"KubeadmControlPlane": {
		"/spec/replicas", "/spec/version", "/spec/machineNaming", "/spec/rollout/after",
		"/spec/machineTemplate/metadata", "/spec/machineTemplate/spec/infrastructureRef",
	},
	"TalosControlPlane": {
		"/spec/replicas", "/spec/version", "/spec/infrastructureTemplate", "/spec/rolloutStrategy/type", "/spec/controlPlaneConfig/init",
		"/spec/controlPlaneConfig/controlplane/generateType", "/spec/controlPlaneConfig/controlplane/hostname",
	},
	"TalosConfigTemplate": {"/spec/template/metadata", "/spec/template/spec/generateType", "/spec/template/spec/hostname"},
	// With another's prefix or user, it would read that cluster's data.
	"KamajiControlPlane": {
		"/spec/replicas", "/spec/version", "/spec/controlPlaneEndpoint", "/spec/network/serviceAddress", "/spec/deployment/externalClusterReference",
		"/spec/dataStoreName", "/spec/dataStoreSchema", "/spec/dataStoreUsername", "/spec/dataStoreOverrides",
	},
	"MachineDeployment": {
		"/spec/clusterName", "/spec/replicas", "/spec/selector", "/spec/paused", "/spec/machineNaming", "/spec/deletion",
		"/spec/rollout/after", "/spec/rollout/strategy/type", "/spec/template/metadata", "/spec/template/spec/clusterName",
		"/spec/template/spec/version", "/spec/template/spec/bootstrap", "/spec/template/spec/infrastructureRef", "/spec/template/spec/providerID",
	},
	"MachineHealthCheck": {"/spec/clusterName", "/spec/selector", "/spec/remediation"},
}

// ownTemplatePaths are those of every other kind.
var ownTemplatePaths = []string{"/spec/template/metadata", "/spec/template/spec/providerID"}

func validatePatches(r finding.Report, cluster *v1.ManagedClusterSpec) {
	if !validateCount(r, len(cluster.Patches), maxPatches, "patches") {
		return
	}
	size := 0
	for i, patch := range cluster.Patches {
		if patch.Value != nil {
			size += len(patch.Value.Raw)
		}
		if size > maxPatchBytes {
			r.Error("the patches' values are larger than 32 KiB together", "shorten them, or put the content in the node image")
			return
		}
		at := r.Index(i)
		if patch.Kind == "" {
			at.Field("kind").Error("a kind is required", `give one that "slipway render" prints, such as KubeadmControlPlane`)
		}
		if patch.Group != "" {
			validateGroupReference(at.Field("group"), patch.Group, cluster)
		}
		validateChoice(at.Field("op"), cmp.Or(patch.Op, v1.PatchAdd), v1.PatchAdd, v1.PatchReplace, v1.PatchRemove)
		if validatePointer(at.Field("path"), patch.Path) {
			validatePatchPath(at.Field("path"), patch)
		}
		validatePatchValue(at.Field("value"), patch)
	}
}

func validatePointer(r finding.Report, path string) bool {
	if !pointer.MatchString(path) {
		r.Error(finding.Quote(path)+" is not a JSON Pointer below /spec", "write one such as /spec/kubeadmConfigSpec/ntp")
		return false
	}
	return validateLength(r, "the path", len(path), maxRefLength, "it")
}

const secretCure = "leave it out; no patch may refer to a Secret"

func validatePatchPath(r finding.Report, patch v1.Patch) {
	own, ok := ownPaths[patch.Kind]
	if !ok {
		own = ownTemplatePaths
	}
	for _, path := range own {
		if within(patch.Path, path) || within(path, patch.Path) {
			r.Error(fmt.Sprintf("this would change %s, which is Slipway's to set", path), "use the cluster's own field for it, or a path beside it")
			return
		}
	}
	// A larger index makes the library fill the list up to it.
	if slices.ContainsFunc(strings.Split(patch.Path, "/"), func(step string) bool { return len(step) > 2 && strings.Trim(step, "+-0123456789") == "" }) {
		r.Error("an index in the path is too large", `use one up to 99, or "-" to append`)
	}
	if secretKey.MatchString(patch.Path) {
		r.Error("the path leads to a secret or a credential", secretCure)
	}
}

func validatePatchValue(r finding.Report, patch v1.Patch) {
	var value any
	switch {
	case patch.Op == v1.PatchRemove && patch.Value != nil:
		r.Error("remove takes no value", "leave it out")
	case patch.Op == v1.PatchRemove:
	case patch.Value == nil || json.Unmarshal(patch.Value.Raw, &value) != nil:
		r.Error("a value is required", "give one, or set op: remove")
	case hasSecretKey(value):
		r.Error("the value has a field for a secret or a credential", secretCure)
	}
}

func hasSecretKey(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasSecretKey)
	case map[string]any:
		for key, inner := range value {
			if secretKey.MatchString(key) || hasSecretKey(inner) {
				return true
			}
		}
	}
	return false
}

func validateAllowedPatches(r finding.Report, allowed []v1.AllowedPatch) {
	if !validateCount(r, len(allowed), maxPatches, "entries") {
		return
	}
	for i, entry := range allowed {
		if entry.Kind == "" {
			r.Index(i).Field("kind").Error("a kind is required", "give one such as KubeadmControlPlane")
		}
		validatePointer(r.Index(i).Field("path"), entry.Path)
	}
}

// AllowsPatch reports whether a site lets its clusters make a patch.
func AllowsPatch(site *v1.SiteSpec, patch v1.Patch) bool {
	return slices.ContainsFunc(site.AllowedPatches, func(allowed v1.AllowedPatch) bool {
		return allowed.Kind == patch.Kind && within(patch.Path, allowed.Path)
	})
}

// DescribePatch puts a patch on one line.
func DescribePatch(patch v1.Patch) string {
	const maxValue = 100
	text := patch.Kind
	if patch.Group != "" {
		text += " of " + patch.Group
	}
	text += ": " + cmp.Or(patch.Op, v1.PatchAdd) + " " + patch.Path
	if patch.Value != nil {
		value := []rune(string(patch.Value.Raw))
		if len(value) > maxValue {
			value = append(value[:maxValue], []rune("...")...)
		}
		text += " = " + string(value)
	}
	return text
}

func within(path, parent string) bool { return strings.HasPrefix(path+"/", parent+"/") }
