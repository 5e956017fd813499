package harness

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/incluster"
)

// ManagerImage is what LoadManagerImage calls the image. No registry has it.
const ManagerImage = "localhost/slipway/manager:test"

// InstallManager runs the plane's binary as pods in one of its local clusters, and waits until they are ready.
func (p *Plane) InstallManager(t testing.TB, cluster string) Workload {
	t.Helper()
	p.LoadManagerImage(t, cluster)
	w := p.Workload(t, cluster)
	w.ShowManagerOnFailure(t)
	p.At(w).Must(t, "install", "--image", ManagerImage, "--wait", "--timeout", Patience.String())
	return w
}

// LoadManagerImage gives ManagerImage to each machine that a local cluster of the plane's now has.
func (p *Plane) LoadManagerImage(t testing.TB, cluster string) {
	t.Helper()
	archive := filepath.Join(p.Dir, "manager.tar")
	if _, err := os.Stat(archive); err != nil {
		p.Must(t, "install", "image", ManagerImage, "--file", archive)
	}
	p.LoadImage(t, cluster, archive)
}

// LoadImage imports an archive of images on each machine of a local cluster.
func (p *Plane) LoadImage(t testing.TB, cluster, archive string) {
	t.Helper()
	var revision v1.ClusterRevision
	require.NoError(t, p.Client(t).Get(t.Context(), client.ObjectKey{Namespace: "default", Name: cluster}, &revision))
	for _, machine := range Decode[struct{ Machines []struct{ Name string } }](t, p.Must(t, "describe", cluster, "-o", "json")).Machines {
		file, err := os.Open(archive)
		require.NoError(t, err)
		cmd := exec.CommandContext(t.Context(), "runc", "--root", "/run/slipway-"+revision.Spec.ID, "exec", machine.Name, "ctr", "-n", "k8s.io", "images", "import", "-")
		cmd.Stdin = file
		MustExec(t, cmd)
		require.NoError(t, file.Close())
	}
}

// At returns a copy of the plane whose commands and clients go to the manager in a cluster.
func (p *Plane) At(w Workload) *Plane {
	at := *p
	at.elsewhere = w.kubeconfig
	return &at
}

// Kubeconfig is the path of the cluster's.
func (w Workload) Kubeconfig() string { return w.kubeconfig }

// Leader names the manager's pod that holds the lease, or returns "".
func (w Workload) Leader(t testing.TB) string {
	t.Helper()
	var lease coordinationv1.Lease
	require.NoError(t, w.Get(t.Context(), client.ObjectKey{Namespace: incluster.Namespace, Name: incluster.Name}, &lease))
	pod, _, _ := strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
	return pod
}

// ManagerLog returns all that the manager's running containers have logged.
func (w Workload) ManagerLog(t testing.TB) string {
	t.Helper()
	return w.Kubectl(t, "logs", "-n", incluster.Namespace, "-l", "app.kubernetes.io/name="+incluster.Name, "--prefix", "--tail=-1")
}

// ShowManagerOnFailure logs the cluster's pods, and the manager's last lines, if the test fails.
func (w Workload) ShowManagerOnFailure(t testing.TB) {
	t.Helper()
	kubectl := filepath.Join(NodeBinaries(t), "kubectl")
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		for _, line := range []string{"get pods -A -o wide", "logs -n slipway-system -l app.kubernetes.io/name=slipway --prefix --tail=30"} {
			args := append([]string{"--kubeconfig", w.kubeconfig, "--cache-dir", "", "--request-timeout", "10s"}, strings.Fields(line)...)
			output, _ := exec.CommandContext(context.Background(), kubectl, args...).CombinedOutput()
			t.Logf("kubectl %s:\n%s", line, output)
		}
	})
}
