package addon

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Find returns the add-on of a name, or nil.
func Find(addons []v1.ClusterAddonSpec, name string) *v1.ClusterAddonSpec {
	if i := slices.IndexFunc(addons, func(addon v1.ClusterAddonSpec) bool { return addon.Name == name }); i >= 0 {
		return &addons[i]
	}
	return nil
}

// Changes lists what going from some add-ons to others does, with the removals first.
func Changes(running, next []v1.ClusterAddonSpec) (changes []v1.AddonChange) {
	for _, was := range slices.Backward(running) {
		if is := Find(next, was.Name); !was.Unmanaged && (is == nil || is.Namespace != was.Namespace && !is.Unmanaged) {
			changes = append(changes, v1.AddonChange{Name: was.Name, Action: v1.ActionRemove, From: was.Version()})
		}
	}
	for _, is := range next {
		change := v1.AddonChange{Name: is.Name, To: is.Version()}
		switch was := Find(running, is.Name); {
		case is.Unmanaged && (was == nil || was.Unmanaged):
			continue
		case is.Unmanaged:
			change.Action, change.To = v1.ActionHandOver, ""
		case was == nil || was.Unmanaged || was.Namespace != is.Namespace:
			change.Action = v1.ActionInstall
		case was.Version() != is.Version():
			change.Action, change.From = v1.ActionUpgrade, was.Version()
		case !equality.Semantic.DeepEqual(Essence(*was), Essence(is)):
			change.Action = v1.ActionChange
		default:
			continue
		}
		changes = append(changes, change)
	}
	return changes
}

// Essence leaves out of an add-on what does not reach the cluster.
func Essence(addon v1.ClusterAddonSpec) v1.ClusterAddonSpec {
	addon.Field, addon.After = "", nil
	return addon
}

// NeedsCheck reports whether an add-on has something that was not fetched and tried before. Slipway's
// own values do not count, so that a repository that is down keeps no cluster from being scaled.
func NeedsCheck(running []v1.ClusterAddonSpec, is v1.ClusterAddonSpec) bool {
	given := func(addon v1.ClusterAddonSpec) v1.ClusterAddonSpec {
		addon.Defaults, addon.Pods = nil, v1.AddonPods{Mirror: addon.Pods.Mirror}
		return Essence(addon)
	}
	was := Find(running, is.Name)
	return !is.Unmanaged && is.Stage != v1.StageSettings && (was == nil || !equality.Semantic.DeepEqual(given(*was), given(is)))
}
