package console

import (
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// crowd is the size of a group beyond which its ready machines are drawn as dots.
const crowd = 18

// lane is the control plane or a node group, as it is drawn.
type lane struct {
	v1.NodeGroupStatus
	Tiles []tile
	// Vacant counts the machines that are asked for and not yet made.
	Vacant int
	// Old counts those that are on their way out, and Done the ready ones that stay.
	Old, Done int
	// IsListed is false for a group that has left the spec, and still has machines.
	IsListed bool
	// Pods says of each pod of a hosted control plane whether it is ready.
	Pods []bool
}

type tile struct {
	explain.Machine
	Tone tone
	// Stage counts the phases that lead to Ready, from 1 to 5. It is 0 in any other.
	Stage        int
	IsOld, IsDot bool
}

var stages = []explain.Phase{explain.Pending, explain.Booting, explain.Joining, explain.NotReady, explain.Ready}

func lanesOf(cluster *v1.ManagedCluster, machines []explain.Machine) (lanes []lane) {
	if cluster.Status.Nodes == "" && len(machines) == 0 {
		return nil
	}
	for i, group := range operate.GroupStates(cluster, machines) {
		l := lane{NodeGroupStatus: group, IsListed: i <= len(cluster.Status.NodeGroups)}
		if group.Name == names.ControlPlane {
			l.Version = cluster.Status.Version
		}
		members := slices.DeleteFunc(slices.Clone(machines), func(machine explain.Machine) bool { return machine.Group != group.Name })
		for _, machine := range members {
			t := tile{Machine: machine, Tone: machineTone(machine), Stage: slices.Index(stages, machine.Phase) + 1}
			t.IsOld = !l.IsListed || machine.Superseded || l.Version != "" && machine.Version != l.Version
			t.IsDot = len(members) > crowd && t.Tone == good
			if t.IsOld {
				l.Old++
			} else if machine.Phase == explain.Ready {
				l.Done++
			}
			l.Tiles = append(l.Tiles, t)
		}
		// A template may be what makes it hosted, and then only the counts tell.
		if i == 0 && len(members) == 0 && (spec.IsHosted(&cluster.Spec) || group.Ready > 0) {
			for pod := range max(group.Current, group.Desired) {
				l.Pods = append(l.Pods, pod < group.Ready)
			}
		}
		l.Vacant = max(0, int(group.Desired)-len(members)-len(l.Pods))
		lanes = append(lanes, l)
	}
	return lanes
}

func machineTone(machine explain.Machine) tone {
	switch {
	case machine.Phase == explain.Deleting:
		return warning
	case machine.IsDead(), machine.Phase == explain.Failed, machine.Phase == explain.WrongKubelet:
		return bad
	case machine.Phase == explain.Ready:
		return good
	}
	return busy
}

// Bounds is as in "2-10", for a group that autoscales.
func (l lane) Bounds() string {
	if l.Autoscale == nil {
		return ""
	}
	return spec.DescribeBounds(l.Autoscale)
}
