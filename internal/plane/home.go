// Package plane runs the embedded management plane: it prepares the plane's
// folder and supervises its parts. The parts themselves are in builtin, which
// only the main package links.
package plane

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/slipway-k8s/slipway/internal/atomicfile"
)

// HomeVariable is the environment variable that names the plane's folder.
const HomeVariable = "SLIPWAY_HOME"

// Home is the absolute path of a plane's folder.
type Home string

// FindHome returns $SLIPWAY_HOME, or else slipway in the XDG state directory.
func FindHome(getenv func(string) string) (Home, error) {
	dir := getenv(HomeVariable)
	switch state, user := getenv("XDG_STATE_HOME"), getenv("HOME"); {
	case dir != "":
	case filepath.IsAbs(state):
		dir = filepath.Join(state, "slipway")
	case user != "":
		dir = filepath.Join(user, ".local", "state", "slipway")
	default:
		return "", errors.New("there is no home directory to keep the plane in; set " + HomeVariable)
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

// Kubeconfig is the administrator's kubeconfig for the plane.
func (h Home) Kubeconfig() string { return h.path("kubeconfig") }

// EtcdData is etcd's data directory.
func (h Home) EtcdData() string { return h.path("etcd") }

// SimulatorData holds the machines and API objects of a simulated plane's clusters.
func (h Home) SimulatorData() string { return h.path("simulator.db") }

// PKI is the path of a key, a certificate or a file that points at them.
func (h Home) PKI(name string) string { return h.path("pki", name) }

// Log is the path of a part's log.
func (h Home) Log(part string) string { return h.path("logs", part+".log") }

// ClusterctlConfig is the optional clusterctl.yaml that says where releases come from.
func (h Home) ClusterctlConfig() string { return h.path("clusterctl.yaml") }

// Overrides is clusterctl's overrides layer for this plane.
func (h Home) Overrides() string { return h.path("overrides") }

// Releases holds the manifests that were fetched.
func (h Home) Releases() string { return h.path("components", "releases") }

// Images holds the images that were pulled.
func (h Home) Images() string { return h.path("components", "images") }

// Runs holds a folder for each manager that runs, with its credentials.
func (h Home) Runs() string { return h.path("components", "run") }

// Image holds the files of an image that is named by digest.
func (h Home) Image(image string) string {
	return filepath.Join(h.Images(), image[strings.LastIndex(image, ":")+1:])
}

func (h Home) configFile() string { return h.path("plane.json") }
func (h Home) statusFile() string { return h.path("status.json") }
func (h Home) lockFile() string   { return h.path("lock") }

func (h Home) path(elem ...string) string {
	return filepath.Join(string(h), filepath.Join(elem...))
}

// Create makes the folder, or closes an existing one to other users.
func (h Home) Create() error {
	if info, err := os.Stat(string(h)); err == nil {
		if err := checkOwner(h, info); err != nil {
			return err
		}
	}
	if _, err := os.Lstat(h.Kubeconfig()); err == nil && !exists(h.path("pki")) && !exists(h.configFile()) {
		return refuse("%s is not a plane's, and would be overwritten; set %s to a folder of its own", h.Kubeconfig(), HomeVariable)
	}
	for _, dir := range []string{h.path(), h.path("pki"), h.path("logs")} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return refuse("the plane's folder cannot be made: %v; set %s to a folder that you can write", err, HomeVariable)
		}
		if err := os.Chmod(dir, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// writeFile replaces an owner-only file in one step, unless it already has the content.
func writeFile(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return atomicfile.Write(path, content, 0o600)
}

// RefusalError is a mistake that was found before anything was started.
type RefusalError struct{ message string }

func (e *RefusalError) Error() string { return e.message }

func refuse(format string, args ...any) error {
	return &RefusalError{message: fmt.Sprintf(format, args...)}
}
