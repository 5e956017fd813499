package vsphere

import (
	"cmp"
	"context"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

// ownerPath asks for that one setting, since the others hold the cluster's keys.
const ownerPath = `config.extraConfig["` + ownerKey + `"]`

func ownerOf(has properties) string {
	id, _ := get[types.OptionValue](has, ownerPath).Value.(string)
	return id
}

func (c *connection) owners(ctx context.Context) (map[reference]properties, error) {
	found, err := ask(ctx, c, "owners", func(s *session) (map[reference]properties, error) {
		return s.retrieveAll(ctx, map[string][]string{"VirtualMachine": {ownerPath, "runtime.connectionState"}})
	})
	return found, cmp.Or(err, c.Reach(ctx))
}

// ListMachines implements site.Census.
func (c *connection) ListMachines(ctx context.Context, _ string, revision *v1.ClusterRevisionSpec) (names []string, _ error) {
	found, err := c.owners(ctx)
	if err != nil {
		return nil, err
	}
	for _, vm := range c.inventory(ctx).vms() {
		if ownerOf(found[vm.ref]) == revision.ID {
			names = append(names, vm.name)
		}
	}
	return names, nil
}

// Leftovers implements site.Connection. It finds a VM that was renamed or moved too.
func (c *connection) Leftovers(ctx context.Context, cluster string, revision *v1.ClusterRevisionSpec) (left []string) {
	found, err := c.owners(ctx)
	if err != nil {
		return []string{"any VMs: not checked, since " + site.ProblemOf(err).What}
	}
	for _, vm := range c.inventory(ctx).vms() {
		state := get[types.VirtualMachineConnectionState](found[vm.ref], "runtime.connectionState")
		switch owner := ownerOf(found[vm.ref]); {
		case owner == revision.ID:
			left = append(left, "VM "+vm.String())
		case owner == "" && state != types.VirtualMachineConnectionStateConnected && strings.HasPrefix(vm.name, cluster+"-"):
			left = append(left, "VM "+vm.String()+": not checked, since it is "+string(state))
		}
	}
	return left
}
