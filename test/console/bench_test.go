package console

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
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
	load := func(path string) float64 {
		require.Equal(b, http.StatusOK, browser.open(path))
		return run(browser, chromedp.Poll[float64](`performance.getEntriesByType("navigation")[0].loadEventEnd`))
	}

	for _, page := range []struct {
		name   string
		target float64
		time   func() float64
	}{
		{"the fleet, from a new console", 1500, func() float64 {
			console := serve(b, p)
			defer console.stop()
			return run(browser.enter(console.link), chromedp.Poll[float64](`performance.getEntriesByType("navigation")[0].loadEventEnd`))
		}},
		{"the fleet", 300, func() float64 { return load("") }},
		{"a search", 300, func() float64 { return load("?q=c099") }},
		{"a cluster", 300, func() float64 { return load("clusters/default/c0999") }},
	} {
		browser.enter(serve(b, p).link)
		require.Equal(b, "1 to 100 of 1000", browser.text("#matches"))
		var times []float64
		for range rounds {
			times = append(times, page.time())
		}
		slices.Sort(times)
		fmt.Printf("%-32s %4.0f ms (%.0f to %.0f), target %.0f\n", page.name, times[rounds/2], times[0], times[rounds-1], page.target)
		assert.LessOrEqual(b, times[rounds/2], page.target, page.name)
	}
}
