package harness

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"
)

// ourWrites matches the API server's count of write requests for Slipway's and
// the local provider's kinds, and of server-side applies to what Slipway renders.
var ourWrites = regexp.MustCompile(`^apiserver_request_total\{.*(` +
	`group="(slipway\.dev|infrastructure\.cluster\.x-k8s\.io)".*verb="(POST|PUT|PATCH|APPLY|DELETE)"|` +
	`resource="(clusters|machinedeployments|kubeadmcontrolplanes|kubeadmconfigtemplates)".*verb="APPLY")`)

// Writes returns the API server's counters of writes to our objects. They
// count requests, so they also show a write that changed nothing.
func (p *Plane) Writes(t testing.TB) []string {
	t.Helper()
	server, err := discovery.NewDiscoveryClientForConfig(p.Config(t))
	require.NoError(t, err)
	metrics, err := server.RESTClient().Get().AbsPath("/metrics").DoRaw(t.Context())
	require.NoError(t, err)

	var counters []string
	for line := range strings.Lines(string(metrics)) {
		if ourWrites.MatchString(line) {
			counters = append(counters, line)
		}
	}
	require.NotEmpty(t, counters, "the writes that made the objects should have been counted")
	return counters
}
