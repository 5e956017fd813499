package stack

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"text/template"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

// shop also has stand-ins.
type shop struct {
	*releases.Shop
	plane   *harness.Plane
	standIn string
}

func newShop(t *testing.T, p *harness.Plane) *shop {
	t.Helper()
	return &shop{Shop: releases.NewShop(t, p), plane: p}
}

var standInProgram = sync.OnceValues(func() (string, error) {
	path := filepath.Join(harness.Root(), "bin", "standin")
	if output, err := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", path, "./standin").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the stand-in: %w\n%s", err, output)
	}
	return path, nil
})

// standIn is a release whose manager is the stand-in.
type standIn struct {
	// Name is the component's, and Label clusterctl's.
	Name, Label, Version string
	// APIs are the versions of its kind Widget, the stored one first.
	APIs []string
	// JudgesClusters makes it, like Cluster API itself, needed for a pause.
	JudgesClusters bool
	// InPod is for a manager in a cluster, which moves no port.
	InPod bool
	// upstream is the folder of the real provider's CRDs, if they are wanted.
	upstream string

	Image, Spy string
	Port       uint16
}

func ipam(version string, apis ...string) standIn {
	return standIn{Name: "ipam-in-cluster", Label: "ipam-in-cluster", Version: version, APIs: apis}
}

func (s *shop) publishStandIn(t *testing.T, release standIn) (port uint16) {
	t.Helper()
	if s.standIn == "" {
		program, err := standInProgram()
		require.NoError(t, err)
		s.standIn, _ = s.Push(t, "standin:v1", program)
	}
	ports, err := plane.FreePorts(t.Context(), 1)
	require.NoError(t, err)
	release.Image, release.Port, release.Spy = s.standIn, ports[0], s.plane.Home.Kubeconfig()

	var manifest bytes.Buffer
	require.NoError(t, template.Must(template.ParseFiles("testdata/components.yaml.tmpl")).Execute(&manifest, release))
	if release.upstream != "" {
		crds, _ := filepath.Glob(harness.Assets(t, "upstream", release.upstream, "crds", "*.yaml"))
		require.NotEmpty(t, crds)
		for _, crd := range crds {
			content, err := os.ReadFile(crd)
			require.NoError(t, err)
			manifest.WriteString("\n---\n" + strings.TrimPrefix(string(content), "---\n"))
		}
	}
	kind, _, _ := strings.Cut(release.Label, "-")
	s.Publish(t, release.Label, release.Version, "v1beta2", kind+"-components.yaml", manifest.Bytes())
	return release.Port
}
