package console

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

func TestOldPinsHaveAPathToTheNewestThatFit(t *testing.T) {
	catalogue := versions.Builtin()
	old := showStack(&v1.Stack{Spec: v1.StackSpec{Components: map[string]v1.StackComponent{
		stack.Core: {Version: "v1.8.4"}, "openstack": {Version: "v0.11.2"},
	}}}, catalogue, today)
	require.NotEmpty(t, old.Path, old.Obstacles)
	assert.NotEmpty(t, old.Findings, "they have reached their end of life")

	goal := &v1.Stack{Spec: v1.StackSpec{Components: map[string]v1.StackComponent{}}}
	for name, version := range old.Path[len(old.Path)-1].Pins {
		goal.Spec.Components[name] = v1.StackComponent{Version: version}
	}
	arrived := showStack(goal, catalogue, today)
	assert.Empty(t, arrived.Path)
	assert.Empty(t, arrived.Obstacles)
}

func TestWhereNothingIsDeclaredThePathKeepsToTheContract(t *testing.T) {
	shown := showStack(&v1.Stack{Spec: v1.StackSpec{Components: map[string]v1.StackComponent{
		stack.Core: {Version: "v1.14.2"}, "vsphere": {Version: "v1.15.2"},
	}}}, versions.Builtin(), today)
	assert.Contains(t, strings.Join(shown.Obstacles, " "), "downgrade")
	assert.NotEmpty(t, shown.Path)
	assert.False(t, shown.IsBlocked)
}
