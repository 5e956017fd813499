package controller

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func newAddons() (addons []v1.ClusterAddon) {
	for _, spec := range []v1.ClusterAddonSpec{
		{Name: "secrets", Stage: v1.StageSecrets},
		{Name: "network", Stage: v1.StageNetwork, Field: "network"},
		{Name: "cloud", Stage: v1.StageCloud, Field: "cloud"},
		{Name: "driver", Stage: v1.StageSystem, Field: "storage"},
		{Name: "classes", Stage: v1.StageSettings, Field: "storage"},
		{Name: "issuer", Stage: v1.StageUser, Field: "charts[0]", After: []string{"certificates"}},
		{Name: "certificates", Stage: v1.StageUser, Field: "charts[1]"},
	} {
		addon := v1.ClusterAddon{Spec: spec}
		addon.Name, addon.Generation = spec.Name, 1
		addons = append(addons, addon)
	}
	return addons
}

// runInAnyOrder ends each add-on that may begin, until none may.
func runInAnyOrder(random *rand.Rand, addons []v1.ClusterAddon, failing string) (order []string) {
	for {
		ran := len(order)
		for _, i := range random.Perm(len(addons)) {
			if addon := &addons[i]; isUnbegun(addon) && awaitedAddon(addon, addons) == "" {
				addon.Status = v1.ClusterAddonStatus{ObservedGeneration: addon.Generation, State: v1.AddonReady, Installed: "digest"}
				if order = append(order, addon.Name); addon.Name == failing {
					addon.Status.State, addon.Status.Installed = v1.AddonFailed, ""
				}
			}
		}
		if len(order) == ran {
			return order
		}
	}
}

func TestAddonsComeInOrderAndGoInReverse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		addons := newAddons()
		installed := runInAnyOrder(random, addons, "")
		require.Equal(t, []string{"secrets", "network", "cloud"}, installed[:3])
		for i := range addons {
			addons[i].Spec.Remove, addons[i].Generation = true, 2
		}
		removed := runInAnyOrder(random, addons, "")
		require.Equal(t, []string{"classes", "driver", "cloud", "network", "secrets"}, removed[2:])
		require.Equal(t, []string{"issuer", "certificates"}, removed[:2])
		require.Less(t, slices.Index(installed, "driver"), slices.Index(installed, "classes"))
		require.Less(t, slices.Index(installed, "certificates"), slices.Index(installed, "issuer"))
	}
}

func TestAFailureHoldsUpOnlyWhatWasToldToWaitForIt(t *testing.T) {
	for _, failing := range newAddons() {
		order := runInAnyOrder(rand.New(rand.NewPCG(1, 2)), newAddons(), failing.Name)
		assert.Equal(t, failing.Name != "certificates", slices.Contains(order, "issuer"), failing.Name)
		assert.Subset(t, order, []string{"secrets", "network", "cloud", "driver", "classes", "certificates"}, failing.Name)
	}
}
