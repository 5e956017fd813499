package versions

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// named reads "NAME NAME@VERSION".
func named(text string) map[string]string {
	components := map[string]string{}
	for item := range strings.FieldsSeq(text) {
		name, version, _ := strings.Cut(item, "@")
		components[name] = version
	}
	return components
}

func (p Pins) with(name, version string) Pins {
	changed := maps.Clone(p)
	changed[name] = version
	return changed
}

func into(list *finding.List) func(string) finding.Report {
	return func(component string) finding.Report { return list.About(v1.ObjectRef{}).Field(component) }
}

func checked(c *Catalogue, pins Pins, today string) (list finding.List) {
	c.Check(into(&list), pins, today)
	return list
}

func sentences(list finding.List) (lines []string) {
	for _, f := range list {
		lines = append(lines, string(f.Severity)+": "+finding.Sentence(f))
	}
	return lines
}

// requireLines holds that there is one line for each wanted text, which contains it.
func requireLines(t *testing.T, lines []string, want ...string) {
	t.Helper()
	require.Len(t, lines, len(want), strings.Join(lines, "\n"))
	for i, text := range want {
		require.Contains(t, lines[i], text)
	}
}

func solve(t *testing.T, c *Catalogue, request string, policy Policy) map[string]v1.Pin {
	t.Helper()
	solution, err := c.Solve(named(request), policy)
	require.NoError(t, err)
	byName := map[string]v1.Pin{}
	for _, pin := range solution {
		byName[pin.Name] = pin
	}
	return byName
}
