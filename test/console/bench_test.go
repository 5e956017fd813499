package console

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/test/harness"
)

const (
	largeFleet = 1000
	rounds     = 9
)

// BenchmarkALargeFleet times pages in the browser, from the start of a navigation to the end of its load event.
func BenchmarkALargeFleet(b *testing.B) {
	p := newPlane(b)
	var documents strings.Builder
	for i := range largeFleet {
		documents.WriteString(clusterFile(fmt.Sprintf("c%04d", i), "site: local, version: 1.34, paused: true, nodeGroups: [{name: default, replicas: 2}]"))
	}
	p.Must(b, "apply", "-f", p.Write(b, "fleet.yaml", documents.String()))
	harness.Eventually(b, func(c *assert.CollectT) {
		assert.Equal(c, largeFleet, strings.Count(strings.ToLower(p.Must(b, "get").Stdout), "paused"))
	})
	browser := newTab(b)
	measure(b, "the fleet, from a new console", 1500, func() timing {
		console := serve(b, p)
		defer console.stop()
		return browser.enter(console.link).timing()
	})

	browser.enter(serve(b, p).link)
	require.Equal(b, "1 to 50 of 1000", browser.text("#matches"))
	for _, page := range []struct{ name, path string }{{"the fleet", ""}, {"a search", "?q=c099"}, {"a cluster", "clusters/default/c0999"}} {
		measure(b, page.name, 300, func() timing {
			require.Equal(b, http.StatusOK, browser.open(page.path))
			return browser.timing()
		})
	}
}

func measure(b *testing.B, name string, target float64, load func() timing) {
	var answered, loaded []float64
	for range rounds {
		t := load()
		answered, loaded = append(answered, t.Answered), append(loaded, t.Loaded)
	}
	slices.Sort(answered)
	slices.Sort(loaded)
	fmt.Printf("%-30s answered in %4.0f ms, loaded in %4.0f ms (%.0f to %.0f), target %.0f\n", name, answered[rounds/2], loaded[rounds/2], loaded[0], loaded[rounds-1], target)
	assert.LessOrEqual(b, loaded[rounds/2], target, name)
}
