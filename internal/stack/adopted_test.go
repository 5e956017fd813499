package stack

import (
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func TestWhatOthersInstalledIsNeverChanged(t *testing.T) {
	state := running("")
	state.Pods, state.Adopted = true, []v1.Installed{
		{Name: Core, Version: "v1.12.10", Mode: v1.RunAdopted}, {Name: "ipam-in-cluster", Version: "v1.1.1", Mode: v1.RunAdopted},
	}
	assert.Equal(t, state.Adopted, state.Installed())
	for _, pins := range []string{"", "cluster-api@1.12.10"} {
		assert.Empty(t, refusal(state, specOf(pins)))
		assert.Empty(t, Changes(state.Installed(), state.Wanted(catalogue, specOf(pins))))
	}
	assert.Contains(t, refusal(state, specOf("cluster-api@v1.12.11")), "has cluster-api v1.12.10 already")
	assert.Equal(t, []v1.ComponentChange{{Name: "proxmox", To: "v0.9.1", Mode: v1.RunUpstream}},
		Changes(state.Installed(), state.Wanted(catalogue, specOf("proxmox@v0.9.1"))))

	state.Stored.Status.Installed, state.Adopted = state.Adopted, nil
	assert.Equal(t, []v1.Installed{state.builtIn()}, state.Installed(), "they have removed it")
}

func TestAClusterHasPodsForThoseThatNeedThem(t *testing.T) {
	state := running("")
	state.Pods = true
	assert.NotContains(t, refusal(state, specOf("metal3@v1.14.1")), "runs no pods")
}
