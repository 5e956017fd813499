package versions

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAutoscalerWithAKnownDefectIsPassedOver(t *testing.T) {
	c := *Builtin()
	c.releases = maps.Clone(c.releases)
	newest := func(minor int, pins Pins, releases ...string) string {
		c.releases[autoscalerName] = nil
		for _, text := range releases {
			release, err := parseVersion(text)
			require.NoError(t, err)
			c.releases[autoscalerName] = append(c.releases[autoscalerName], release)
		}
		version, _ := c.Autoscaler(pins, minor)
		return version
	}
	require.Equal(t, "v1.35.2", newest(35, nil, "v1.36.1", "v1.35.2", "v1.35.0"))
	require.Empty(t, newest(35, nil, "v1.36.1", "v1.35.0"))
	require.Empty(t, newest(33, Pins{clusterAPIName: "v1.14.2"}, "v1.33.0"))
	require.Equal(t, "v1.33.0", newest(33, Pins{clusterAPIName: "v1.10.0"}, "v1.33.0"))
}
