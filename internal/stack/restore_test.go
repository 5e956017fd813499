package stack

import (
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func TestAStackIsRestoredAsItRanAndNotAsItWasAskedToBe(t *testing.T) {
	type pins = map[string]v1.StackComponent
	asked := pins{
		Core: {Version: "v1.15.0"}, "proxmox": {Version: "v0.10.0", Image: "new"}, "openstack": {Version: "v0.15.0", Image: "own"},
		"vsphere": {Version: "v1.16.1"}, "cilium": {Version: "1.20.0"},
	}
	ran := []v1.Installed{{Name: Core, Version: "v1.14.2", Mode: v1.RunBuiltIn}, {Name: "proxmox", Version: "v0.9.1"}, {Name: "openstack", Version: "v0.14.7", Overrides: "hash"}}
	restored := pins{"proxmox": {Version: "v0.9.1"}, "openstack": {Version: "v0.14.7", Image: "own"}, "cilium": {Version: "1.20.0"}}
	for _, status := range []v1.StackStatus{{Installed: ran}, {Installed: ran[:1], Change: &v1.StackChange{Proven: ran}}} {
		assert.Equal(t, restored, AsItRan(&v1.Stack{Spec: v1.StackSpec{Components: asked}, Status: status}).Components)
	}
	assert.Equal(t, asked, AsItRan(&v1.Stack{Spec: v1.StackSpec{Components: asked}}).Components)
}
