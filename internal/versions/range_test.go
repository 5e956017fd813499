package versions

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func version(t *testing.T, text string) Version {
	t.Helper()
	v, err := parseVersion(text)
	require.NoError(t, err)
	return v
}

func TestRangesHoldTheirEnds(t *testing.T) {
	for text, c := range map[string]struct{ in, out string }{
		"1.30":          {"1.30.0 v1.30.99 1.30.0-rc.1 v1.30.2+k3s1", "1.3.0 1.31.0 2.30.0"},
		"v1.12.8..1.12": {"1.12.8 1.12.11", "1.12.7 1.13.0-beta.0"},
		"v1.1.0..":      {"1.1.0 2.0.0", "1.1.0-rc.2 1.0.3"},
		"..1.24":        {"1.24.17 0.1.0", "1.25.0"},
		"1.0.0-rc.2..":  {"1.0.0-rc.10 1.0.0", "1.0.0-rc.1 1.0.0-beta.3"},
		"8":             {"8.4", "9.2"},
		"24.04":         {"24.04.4", "24.10.0"},
		"edge-26.2.5":   {"edge-26.2.5", "edge-26.2.6"},
	} {
		r, err := parseRange(text)
		require.NoError(t, err)
		for v := range strings.FieldsSeq(c.in) {
			assert.True(t, r.holds(version(t, v)), "%s holds %s", text, v)
		}
		for v := range strings.FieldsSeq(c.out) {
			assert.False(t, r.holds(version(t, v)), "%s does not hold %s", text, v)
		}
	}
}

func TestBadRangesAreRefused(t *testing.T) {
	for _, text := range []string{"", "..", "1.37..1.31", "1.31-1.37", ">=1.9", "1.x", "1..2..3", "1.2.3.4", "1.2-rc.1", "1.2.3-rc.01", "1.99999999999999999999"} {
		_, err := parseRange(text)
		assert.Error(t, err, text)
	}
}

func TestARunNamesEachPatch(t *testing.T) {
	run, err := parseReleases("v1.36.9+k3s1..v1.36.11+k3s1")
	require.NoError(t, err)
	assert.Equal(t, "[v1.36.9+k3s1 v1.36.10+k3s1 v1.36.11+k3s1]", fmt.Sprint(run))

	for _, text := range []string{"v0.8.0..v0.11.0", "v0.8.5..v0.9.1", "1.2..1.3", "v1.0.0..", "1.0.0..1.0.999", "1.0.0-rc.1..1.0.2"} {
		_, err := parseReleases(text)
		assert.ErrorContains(t, err, "not a run of releases", text)
	}
}
