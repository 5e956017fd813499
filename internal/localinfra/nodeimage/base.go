package nodeimage

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/localinfra/exactmode"
)

const (
	debianSuite   = "trixie"
	debianRelease = "13"
)

var basePackages = []string{
	// The machine.
	"systemd", "systemd-sysv", "dbus", "cloud-init", "mount", "procps", "ca-certificates", "curl",
	// Containers and their network.
	"containerd", "runc", "containernetworking-plugins",
	"iptables", "nftables", "conntrack", "iproute2", "ethtool", "netbase",
	// The API load balancer runs from the same layers.
	"haproxy",
	// The test image is made from this.
	"busybox-static",
}

// baseRecipe is every argument of mmdebstrap that shapes the result. Python's
// bytecode is kept on purpose: without it, cloud-init compiles itself again on
// every new machine.
var baseRecipe = []string{
	"--mode=root",
	"--variant=minbase",
	"--format=directory",
	"--include=" + strings.Join(basePackages, ","),
	"--dpkgopt=path-exclude=/usr/share/doc/*",
	"--dpkgopt=path-include=/usr/share/doc/*/copyright",
	"--dpkgopt=path-exclude=/usr/share/info/*",
	"--dpkgopt=path-exclude=/usr/share/locale/*",
	"--dpkgopt=path-exclude=/usr/share/man/*",
	// The finished tree is flushed once, which is much quicker than file by file.
	"--dpkgopt=force-unsafe-io",
	debianSuite,
}

// baseLayerName leaves out the mirror, since all mirrors serve the same signed packages.
func baseLayerName() string {
	return "debian-" + debianRelease + "-" + fingerprint(baseRecipe, runtime.GOARCH)
}

// base returns the directory of the Debian system, installing it if need be.
func (b *builder) base(ctx context.Context) (string, error) {
	dir := b.store.path("layers", baseLayerName())
	err := b.ensureDir(dir, func(staged string) error {
		b.progress("Installing Debian %s (needed only once; it can take minutes)", debianRelease)
		// In its own PID namespace, mmdebstrap needs a /proc to match.
		shell := []string{"-c", `mount -t proc proc /proc && exec mmdebstrap "$@"`, "sh"}
		args := slices.Concat(shell, []string{"--keyring=" + debianKeyring}, baseRecipe, []string{staged})
		cmd := exec.CommandContext(ctx, "sh", args...)
		if b.debianMirror != nil {
			// On standard input, a password in the URL stays out of the process list.
			cmd.Args = append(cmd.Args, "-")
			cmd.Stdin = strings.NewReader(fmt.Sprintf("deb %s %s main\n", b.debianMirror, debianSuite))
		}
		if err := runContained(ctx, cmd, hostNetwork); err != nil {
			return err
		}
		return forgetHost(staged)
	})
	if err != nil {
		return "", fmt.Errorf("installing Debian %s: %w", debianRelease, err)
	}
	return dir, nil
}

// forgetHost empties the files in which the installation recorded this host and
// its mirror. An empty machine-id makes systemd give each machine its own.
func forgetHost(root string) error {
	for _, name := range []string{"etc/hostname", "etc/resolv.conf", "etc/machine-id", "etc/apt/sources.list"} {
		path := filepath.Join(root, name)
		if err := os.RemoveAll(path); err != nil { // it may be a link to a file of the host's
			return err
		}
		if err := exactmode.WriteFile(path, nil, 0o644); err != nil {
			return err
		}
	}
	return os.RemoveAll(filepath.Join(root, "var/lib/dbus/machine-id"))
}

// installedPackages identifies the content of a base layer, which the recipe
// alone does not: Debian updates its packages.
func installedPackages(base string) (string, error) {
	status, err := os.ReadFile(filepath.Join(base, "var/lib/dpkg/status"))
	if err != nil {
		return "", fmt.Errorf("reading the list of Debian packages: %w", err)
	}
	return fingerprint(status), nil
}
