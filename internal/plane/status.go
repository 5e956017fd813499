package plane

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-k8s/slipway/internal/plane/supervisor"
)

const pollEvery = 20 * time.Millisecond

// Status is what a plane says about itself.
type Status struct {
	Home    Home `json:"home"`
	Running bool `json:"running"`
	// Simulated says that none of the plane's machines is real.
	Simulated bool `json:"simulated"`
	// Ready is true while every part is running and healthy.
	Ready bool `json:"ready"`
	PID   int  `json:"pid,omitempty"`
	// Server is the API server's URL from this host, and Listen its bound address.
	Server     string `json:"server,omitempty"`
	Listen     string `json:"listen,omitempty"`
	Kubeconfig string `json:"kubeconfig,omitempty"`
	// MovedTo is the kubeconfig of the cluster that the manager runs in, if it has moved.
	MovedTo string `json:"movedTo,omitempty"`
	// Metrics is their URL from this host, if they are served.
	Metrics string `json:"metrics,omitempty"`
	// CertificatesExpire is the earliest expiry among the plane's own certificates.
	CertificatesExpire time.Time           `json:"certificatesExpire,omitzero"`
	Parts              []supervisor.Status `json:"parts,omitempty"`
	// Managers are the upstream programs that the Stack has the plane run. The plane is ready without them.
	Managers []ManagerStatus `json:"managers,omitempty"`
	// Roster is the ID of the list that they were started from.
	Roster string `json:"roster,omitempty"`
}

// ManagerStatus is the state of an upstream manager.
type ManagerStatus struct {
	supervisor.Status
	Component string `json:"component"`
	Version   string `json:"version"`
	Image     string `json:"image"`
	// Exposures lists what it can reach, or be reached by, beyond what it needs.
	Exposures []string `json:"exposures,omitempty"`
}

// Status reports on the plane, which must run in another process.
func (h Home) Status() (Status, error) {
	status, err := h.published()
	if h.HasMoved() {
		status.MovedTo = h.MovedTo()
	}
	return status, err
}

func (h Home) published() (Status, error) {
	pid, held, err := h.holder()
	if err != nil || !held {
		return Status{Home: h, Simulated: h.isSimulated()}, err
	}
	var status Status
	// Until it has written its own, the file is absent or a predecessor's.
	if data, err := os.ReadFile(h.statusFile()); err != nil || json.Unmarshal(data, &status) != nil || status.PID != pid {
		return Status{Home: h, Running: true, PID: pid, Simulated: h.isSimulated()}, nil //nolint:nilerr // The plane is starting.
	}
	return status, nil
}

func (h Home) isSimulated() bool {
	config, _ := h.Config()
	return config.Simulated
}

func (h Home) publish(status Status) error {
	data, err := json.Marshal(status)
	if err != nil {
		return err
	}
	// No fsync: the file means nothing once its writer is gone.
	staged := h.statusFile() + ".new"
	if err := os.WriteFile(staged, data, 0o600); err != nil {
		return err
	}
	return os.Rename(staged, h.statusFile())
}

// Stop stops the plane and waits until it is gone. It reports whether one ran.
func (h Home) Stop(ctx context.Context) (bool, error) {
	pid, held, err := h.holder()
	if err != nil || !held {
		return false, err
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return true, err
	}
	if err := process.Signal(syscall.SIGTERM); err != nil {
		return true, fmt.Errorf("stopping process %d: %w", pid, err)
	}
	err = wait.PollUntilContextTimeout(ctx, pollEvery, 90*time.Second, true, func(context.Context) (bool, error) {
		holder, _, err := h.holder()
		return holder != pid, err
	})
	if err != nil {
		return true, fmt.Errorf("process %d has not stopped: %w; \"kill -9 %[1]d\" loses nothing", pid, err)
	}
	return true, nil
}
