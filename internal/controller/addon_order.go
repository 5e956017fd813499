package controller

import (
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// workingMessage is in an add-on's status while its job runs.
const workingMessage = "Helm is at work"

// awaitedAddon names one that has to go before another is begun. Only what the
// user has asked for waits for readiness, so that one that fails holds up no other.
func awaitedAddon(own *v1.ClusterAddon, siblings []v1.ClusterAddon) string {
	if !isUnbegun(own) {
		return ""
	}
	for i := range siblings {
		if other := &siblings[i]; other.Name != own.Name && waitsForAddon(own, other) {
			return other.Spec.Name
		}
	}
	return ""
}

func waitsForAddon(own, other *v1.ClusterAddon) bool {
	isNew := own.Status.Installed == "" && own.Status.Version == ""
	isUntried := isUnbegun(other) || other.Status.Message == workingMessage
	switch {
	case own.Spec.Remove:
		return other.Spec.Remove && isUntried && (other.Spec.Stage > own.Spec.Stage || slices.Contains(other.Spec.After, own.Spec.Name))
	case other.Spec.Remove:
		// It may have objects that this one is to have.
		return isNew && isUntried
	case slices.Contains(own.Spec.After, other.Spec.Name):
		return isUntried || isNew && other.Status.State != v1.AddonReady && other.Status.State != v1.AddonUnmanaged
	}
	return isUntried && other.Spec.Stage < own.Spec.Stage && (isNew && other.Spec.Stage <= v1.StageCloud || other.Spec.Field == own.Spec.Field)
}

func isUnbegun(addon *v1.ClusterAddon) bool {
	return addon.Status.ObservedGeneration != addon.Generation || addon.Status.State == v1.AddonWaiting
}
