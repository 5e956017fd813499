package search

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Catalogues rarely need a guess to be taken back, or more than 64 values. These problems do.
func TestSearchAgreesWithBruteForce(t *testing.T) {
	solvable, unsolvable := 0, 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		sizes := []int{3, 3, 130, 3, 3}
		// The wide variable is kept to a value in each of its words.
		live := [][]int{{0, 1, 2}, {0, 1, 2}, {random.IntN(64), 64, 128 + random.IntN(2)}, {0, 1, 2}, {0, 1, 2}}
		p := NewProblem(sizes)
		constraints := []*Constraint{p.Restrict(2, Where(130, func(value int) bool { return slices.Contains(live[2], value) }))}
		for range 10 {
			pair := random.Perm(len(sizes))
			c := &Constraint{Owner: pair[0], Target: pair[1]}
			for i, barred := range random.Perm(3) {
				c.Clauses = append(c.Clauses, Clause{
					If:   Where(sizes[c.Owner], func(value int) bool { return value == live[c.Owner][i] }),
					Then: Where(sizes[c.Target], func(value int) bool { return value != live[c.Target][barred] }),
				})
			}
			constraints = append(constraints, c)
		}
		constraints = append(constraints, p.Restrict(0, Where(3, func(value int) bool { return value == int(seed%3) })))

		all := solutions(live, constraints, nil)
		if len(all) > 0 {
			solvable++
			require.Equal(t, all[0], p.Best(constraints), "seed %d", seed)
			var possible []int
			for _, solution := range all {
				possible = append(possible, solution[2])
			}
			require.Equal(t, slices.Compact(slices.Sorted(slices.Values(possible))), p.Possible(constraints, 2), "seed %d", seed)
			continue
		}
		unsolvable++
		require.Nil(t, p.Best(constraints), "seed %d", seed)
		conflict := p.Conflict(constraints)
		require.Empty(t, solutions(live, conflict, nil), "seed %d", seed)
		for i := range conflict {
			require.True(t, p.Solvable(conflict[:i], conflict[i+1:]), "seed %d", seed)
		}
	}
	require.Greater(t, solvable, 50)
	require.Greater(t, unsolvable, 50)
}

// solutions lists them best first.
func solutions(live [][]int, constraints []*Constraint, chosen []int) (all [][]int) {
	if len(chosen) < len(live) {
		for _, value := range live[len(chosen)] {
			all = append(all, solutions(live, constraints, append(slices.Clip(chosen), value))...)
		}
		return all
	}
	if slices.ContainsFunc(constraints, func(c *Constraint) bool { return c.brokenBy(chosen[c.Owner], chosen[c.Target]) }) {
		return nil
	}
	return [][]int{chosen}
}
