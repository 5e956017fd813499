package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// NodeVersion is the Kubernetes that real nodes run.
const NodeVersion = "1.34.3"

// localRanges are those of the tests' local Sites.
const localRanges = "10.213.0.0/16,10.214.0.0/16"

// NodeBinaries returns the folder that "make node-binaries" fills for NodeVersion.
func NodeBinaries(t testing.TB) string {
	t.Helper()
	return binariesOf(t, NodeVersion)
}

func binariesOf(t testing.TB, version string) string {
	t.Helper()
	Need(t, os.Geteuid() == 0, "real nodes need root: run make as root")
	return KubernetesBinaries(t, version)
}

// KubernetesBinaries returns a folder with Kubernetes' own programs and etcd.
func KubernetesBinaries(t testing.TB, version string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	dir := filepath.Join(cache, "slipway", "node-binaries", version)
	_, err = os.Stat(filepath.Join(dir, "kubelet"))
	Need(t, err == nil, "this test needs Kubernetes' binaries: run make node-binaries")
	return dir
}

// NewLocalPlane returns a running plane that holds the starter Site and its
// image, with cluster.yaml in its working directory. Its clusters are deleted
// when the test ends.
func NewLocalPlane(t testing.TB, binary string) *Plane {
	t.Helper()
	NodeBinaries(t)
	p := NewPlane(t, binary).Up(t)
	p.Must(t, "init", "--version", NodeVersion)
	// Some commands talk to a cluster's own API server.
	p.env = append(p.env, "NO_PROXY="+localRanges+","+cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy")))

	// The host may already have another build of this version, with the ref that init wrote.
	p.Write(t, "site.yaml", "{apiVersion: slipway.dev/v1, kind: Site, metadata: {name: local}, spec: {local: {}}}")
	p.Must(t, "apply", "-f", "site.yaml")
	p.BuildImage(t, NodeVersion)
	t.Cleanup(func() { p.DeleteClusters(t) })
	return p
}

// BuildImage builds and registers the local site's image of an exact version.
func (p *Plane) BuildImage(t testing.TB, version string) {
	t.Helper()
	p.Must(t, "image", "build", "--site", "local", "--version", version, "--from", binariesOf(t, version))
}

// DeleteClusters deletes every cluster, starting the plane if it has to.
func (p *Plane) DeleteClusters(t testing.TB) {
	t.Helper()
	clusters := p.Up(t).Must(t, "get", "-A", "-o", "json")
	if len(Decode[struct{ Items []struct{} }](t, clusters).Items) > 0 {
		result := p.Run(t, "delete", "--yes", "--timeout", Patience.String(), "-f", p.Write(t, "all.json", clusters.Stdout))
		assert.Zero(t, result.Code, result.Stderr)
	}
}

// Workload is a cluster, reached from the host with what "slipway kubeconfig" printed.
type Workload struct {
	client.Client
	Config     *rest.Config
	kubeconfig string
}

// Workload connects to one of the plane's clusters.
func (p *Plane) Workload(t testing.TB, name string) Workload {
	t.Helper()
	path := filepath.Join(p.Dir, p.Write(t, name+".kubeconfig", p.Must(t, "kubeconfig", name).Stdout))
	config, err := clientcmd.BuildConfigFromFlags("", path)
	require.NoError(t, err)
	config.Timeout = 10 * time.Second
	return Workload{Client: NewClient(t, config), Config: config, kubeconfig: path}
}

// Kubectl runs the real kubectl against the cluster.
func (w Workload) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	args = append([]string{"--kubeconfig", w.kubeconfig, "--cache-dir", ""}, args...)
	return MustExec(t, exec.CommandContext(t.Context(), filepath.Join(NodeBinaries(t), "kubectl"), args...)).Stdout
}
