package console

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/test/harness"
)

// served is a running "slipway console".
type served struct {
	link  string
	enter io.Writer
	links *bufio.Scanner
	// stop ends it as Ctrl-C would, and checks that it ends well.
	stop func()
}

func serve(t testing.TB, p *harness.Plane, flags ...string) served {
	t.Helper()
	cmd := p.Command(append([]string{"console"}, flags...)...)
	var said bytes.Buffer
	cmd.Stderr = &said
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	s := served{enter: stdin, links: bufio.NewScanner(stdout), stop: sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		err := cmd.Wait()
		assert.NoError(t, err, said.String())
	})}
	t.Cleanup(s.stop)
	require.True(t, s.links.Scan(), "the console printed no link")
	s.link = s.links.Text()
	return s
}

func (s served) anotherLink(t testing.TB) string {
	t.Helper()
	_, err := io.WriteString(s.enter, "\n")
	require.NoError(t, err)
	require.True(t, s.links.Scan())
	return s.links.Text()
}

// newPlane skips before it starts one, if there is no browser.
func newPlane(t testing.TB) *harness.Plane {
	t.Helper()
	chromium(t)
	return harness.NewSimulatedPlane(t)
}

func clusterFile(name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: slipway.dev/v1, kind: ManagedCluster, metadata: {name: %s}, spec: {%s}}\n", name, spec)
}

// apply stores documents and waits for their clusters.
func apply(t testing.TB, p *harness.Plane, documents ...string) {
	t.Helper()
	p.Must(t, "apply", "-f", p.Write(t, "clusters.yaml", strings.Join(documents, "")), "--yes", "--wait", "--timeout", harness.Patience.String())
}

// described is what "describe -o json" prints.
type described struct {
	Cluster  v1.ManagedCluster
	Machines []explain.Machine
}

func describe(t testing.TB, p *harness.Plane, name string) described {
	t.Helper()
	return harness.Decode[described](t, p.Must(t, "describe", name, "-o", "json"))
}

// asTenant returns the flags that make a command a tenant's.
func asTenant(t testing.TB, p *harness.Plane, role ...string) []string {
	t.Helper()
	return []string{"--kubeconfig", p.Write(t, "tenant.kubeconfig", p.Must(t, append([]string{"kubeconfig", "--manager"}, role...)...).Stdout)}
}
