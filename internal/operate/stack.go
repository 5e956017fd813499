package operate

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// InForce returns a Stack that pins what runs, which is not its spec while a change waits or has failed.
func InForce(stored *v1.Stack) *v1.Stack {
	core, found := stack.Find(stored.Status.Installed, stack.Core)
	if !found {
		return stored
	}
	running := &v1.Stack{ObjectMeta: stored.ObjectMeta, Spec: v1.StackSpec{Components: map[string]v1.StackComponent{}}}
	for name, version := range (stack.State{Stored: stored, BuiltIn: core.Version}).Pins() {
		running.Spec.Components[name] = v1.StackComponent{Version: version}
	}
	return running
}
