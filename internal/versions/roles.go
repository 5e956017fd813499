package versions

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

const (
	roleCore  = "core"
	roleChart = "chart"
)

var (
	providerRoles = []string{"infrastructure", "control-plane", "bootstrap", "ipam", "addon-provider"}
	laterRoles    = []string{"os", "addon", roleChart, "tool", "platform"}

	// roles is in the order of who gets the newest release when not all can. Providers
	// go first: they lag behind the core, and an old one is a poor price for a new core.
	roles = slices.Concat(providerRoles, []string{roleCore, "kubernetes", "distribution"}, laterRoles)
	// installOrder is the order in which components are listed, installed and upgraded.
	installOrder = slices.Concat([]string{roleCore}, providerRoles, []string{"distribution", "kubernetes"}, laterRoles)
)

// Role returns a component's role, or "" if the catalogue does not have it.
func (c *Catalogue) Role(component string) string { return c.components[component].Role }

// IsProvider reports whether a component runs under Cluster API's core.
func (c *Catalogue) IsProvider(component string) bool {
	return slices.Contains(providerRoles, c.Role(component))
}

// inOrder sorts components by role, then by name. Unknown ones come first.
func (c *Catalogue) inOrder(order []string, names iter.Seq[string]) []string {
	rank := map[string]int{}
	var sorted []string
	for name := range names {
		rank[name] = slices.Index(order, c.Role(name))
		sorted = append(sorted, name)
	}
	slices.SortFunc(sorted, func(a, b string) int { return cmp.Or(rank[a]-rank[b], strings.Compare(a, b)) })
	return sorted
}
