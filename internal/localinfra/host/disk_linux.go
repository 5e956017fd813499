package host

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/slipway-k8s/slipway/internal/bootlog"
	"github.com/slipway-k8s/slipway/internal/localinfra/container"
	"github.com/slipway-k8s/slipway/internal/localinfra/exactmode"
	"github.com/slipway-k8s/slipway/internal/localinfra/nodeimage"
)

// volumes are plain host directories bound into the machine.
var volumes = []string{
	// These hold overlays and databases of their own, which an overlay cannot.
	"/var/lib/containerd", "/var/lib/kubelet", "/var/lib/etcd",
	// Bootstrap leaves its mark here. Out of the machine's tmpfs, the mark can
	// be seen from the host and survives a reboot that nobody watched.
	"/run/cluster-api",
}

const (
	successMark     = "bootstrap-success.complete"
	cloudInitResult = "var/lib/cloud/data/result.json"
	cloudInitLog    = "var/log/cloud-init-output.log"
)

// disk is a machine's files as the host sees them. The machine controls their
// content, so reading never follows a link out of them and never blocks.
type disk struct{ container container.Container }

func (d disk) volumesDir() string { return filepath.Join(d.container.Bundle, "volumes") }

func (d disk) volume(mountPoint string) string {
	return filepath.Join(d.volumesDir(), filepath.Base(mountPoint))
}

// format throws the disk away and makes a new one.
func (d disk) format(image nodeimage.Image, files []guestFile) error {
	if err := errors.Join(os.RemoveAll(d.volumesDir()), os.RemoveAll(d.container.UpperDir())); err != nil {
		return err
	}
	for _, file := range files {
		path := filepath.Join(d.container.UpperDir(), file.path)
		if err := exactmode.WriteFile(path, file.content, file.mode); err != nil {
			return err
		}
	}
	for _, mountPoint := range volumes {
		if err := exactmode.MkdirAll(d.volume(mountPoint)); err != nil {
			return err
		}
	}
	return image.SeedContainerStore(d.volume("/var/lib/containerd"))
}

// bootstrappedAt returns when kubeadm succeeded.
func (d disk) bootstrappedAt() (time.Time, bool) {
	info, err := os.Lstat(filepath.Join(d.volume("/run/cluster-api"), successMark))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime().UTC(), true
}

func (d disk) cloudInitFinished() bool {
	f, err := d.open(cloudInitResult)
	return err == nil && f.Close() == nil
}

func (d disk) bootstrapLog() string { return filepath.Join(d.container.UpperDir(), cloudInitLog) }

// bootstrapLogTail returns the last whole lines of cloud-init's log, if any.
func (d disk) bootstrapLogTail() string {
	const limit = 64 << 10
	f, err := d.open(cloudInitLog)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	_, shorterThanLimit := f.Seek(-limit, io.SeekEnd)
	data, _ := io.ReadAll(io.LimitReader(f, limit))
	if shorterThanLimit != nil {
		return string(data)
	}
	_, tail, _ := strings.Cut(string(data), "\n") // half a secret would escape redaction
	return tail
}

// BootLog returns the last steps and errors of a machine's bootstrap, free of secrets.
func BootLog(machine MachineRef) []string {
	if machine.validate() != nil {
		return nil
	}
	return bootlog.Excerpt(disk{machine.Cluster.machineContainer(machine.Name)}.bootstrapLogTail())
}

func (d disk) open(name string) (*os.File, error) {
	root, err := os.OpenRoot(d.container.UpperDir())
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
