package simulated

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plan"
	"github.com/slipway-k8s/slipway/test/harness"
)

var (
	firstSeed = flag.Uint64("seed", 1, "first seed of the random edits")
	seeds     = flag.Uint64("seeds", 1, "number of seeds")
	rounds    = flag.Int("rounds", 9, "changes for each seed")
)

func TestThePlanIsWhatHappens(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			makeRandomChanges(t, seed)
		})
	}
}

func makeRandomChanges(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	c, files := clusterOn(t, harness.NewSimulatedPlane(t), "fuzz"), newDocuments("fuzz", random)
	c.must("apply", "-f", c.write(files), "--wait")

	for round := range *rounds {
		var done []string
		pick := func(edits []edit) {
			edit := edits[random.IntN(len(edits))]
			edit.change(files)
			done = append(done, edit.name)
		}
		var command []string
		switch round % 3 {
		case 0:
			for range 3 {
				pick(gentleEdits)
			}
		case 1:
			pick(roughEdits)
			pick(roughEdits)
			pick(gentleEdits)
		case 2:
			if command = c.randomCommand(random, files); command == nil {
				pick(roughEdits)
			}
		}
		preview := slices.Concat(command, []string{"--dry-run"})
		if command == nil {
			file := c.write(files)
			command, preview = []string{"apply", "-f", file}, []string{"plan", "-f", file}
		}
		promise := harness.Decode[planned](c, c.must(append(preview, "-o", "json")...))
		kill := random.IntN(2) == 0 && len(promise.Changes) > 0
		t.Logf("round %d: %v %v: %s; killed: %t", round, command, done, plan.Total(promise.Changes), kill)
		if round%3 == 0 {
			assert.False(c, slices.ContainsFunc(promise.Changes, func(change v1.MachineChange) bool { return change.Replace > 0 }), "a gentle edit replaces none")
		}

		before, history := c.names(""), c.record()
		c.must(append(command, "--yes")...)
		if kill {
			c.killAfter(history, random.IntN(8*len(promise.Changes)))
		}
		c.awaitReady()
		c.requireKept(promise, before, c.end(history))
	}
}

func (c cluster) write(files *documents) string {
	c.Helper()
	data, err := json.Marshal(map[string]any{"kind": "List", "items": []any{files.site, files.template, files.cluster}})
	require.NoError(c, err)
	return c.plane.Write(c, "all.json", string(data))
}

// randomCommand returns an imperative command and keeps the files in step with it, or returns nil.
func (c cluster) randomCommand(random *rand.Rand, files *documents) []string {
	machines := c.machines("")
	machine := machines[random.IntN(len(machines))]
	group := slices.IndexFunc(files.cluster.Spec.NodeGroups, func(g v1.NodeGroup) bool { return g.Name == machine.Group })
	switch choice := random.IntN(4); {
	case choice == 0:
		return []string{"replace", c.name, "--node", machine.Name}
	case choice == 1:
		return []string{"replace", c.name, "--group", machine.Group}
	case choice == 2 && group >= 0:
		*files.cluster.Spec.NodeGroups[group].Replicas--
		return []string{"scale", c.name, "--remove", machine.Name}
	}
	return nil
}

// killAfter kills the plane once it has made some changes to machines, or has none left to make.
func (c cluster) killAfter(h *history, events int) {
	c.Helper()
	harness.Eventually(c, func(t *assert.CollectT) {
		seen, _ := h.read()
		assert.True(t, seen.events >= events || seen.events > 0 && c.stored().Status.Why == nil)
	})
	c.plane.Kill(c)
	c.plane.Up(c)
}

// requireKept compares the plan for a cluster at rest with what happened.
func (c cluster) requireKept(promise planned, before []string, got happened) {
	c.Helper()
	c.requireSameMachines(promise, before, got)
	if len(promise.Changes) > 0 {
		require.EqualValues(c, promise.Clusters[0].PeakMachines, got.peak, "the peak")
	}
}

func (c cluster) requireSameMachines(promise planned, before []string, got happened) {
	c.Helper()
	var made, named []string
	deletions, stepOf := 0, map[string]int32{}
	for _, change := range promise.Changes {
		made = append(made, slices.Repeat([]string{change.Group + " v" + change.Version}, int(change.Add+change.Replace))...)
		deletions += int(change.Replace + change.Remove)
		for _, name := range slices.Concat(change.Removed, change.Replaced) {
			named, stepOf[name] = append(named, name), change.Step
		}
		assert.NotEmpty(c, change.Causes)
	}
	gone := slices.DeleteFunc(slices.Clone(got.gone), func(name string) bool { return !slices.Contains(before, name) })
	require.ElementsMatch(c, named, gone, "the machines replaced and removed")
	require.ElementsMatch(c, made, got.made, "the machines made")
	require.Len(c, got.gone, deletions, "the deletions, with those of machines that a step made")
	require.True(c, slices.IsSortedFunc(gone, func(a, b string) int { return int(stepOf[a] - stepOf[b]) }), "the order: %v in %+v", gone, promise.Changes)
}
