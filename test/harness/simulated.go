package harness

import (
	"fmt"
	"strings"
	"testing"
)

// SimulatedVersions are those of a simulated plane's NodeImages, from old to new.
var SimulatedVersions = []string{"1.31.9", "1.32.3", "1.33.4", "1.34.3", "1.35.1"}

// NewSimulatedPlane returns a running simulated plane without root. It holds the
// Site local, and a NodeImage such as v1-34-3 for each of SimulatedVersions.
// Their documents are in site.yaml in its working directory.
func NewSimulatedPlane(t testing.TB, flags ...string) *Plane {
	t.Helper()
	p := NewUnprivilegedPlane(t)
	// Processor time is all that a simulated rollout takes, and memory buys some.
	p.env = []string{"GOGC=300"}
	p.Up(t, append(flags, "--simulate")...)
	documents := []string{"{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {}}}"}
	for _, version := range SimulatedVersions {
		documents = append(documents, fmt.Sprintf(
			"{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: %[1]s}, spec: {site: local, ref: %[1]s, version: %[2]s, os: debian}}",
			"v"+strings.ReplaceAll(version, ".", "-"), version))
	}
	p.Must(t, "apply", "-f", p.Write(t, "site.yaml", "---\n"+strings.Join(documents, "\n---\n")+"\n"))
	return p
}

// Long leaves a test to "make test-long".
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("run it with: make test-long")
	}
}
