package nodeimage

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/slipway-k8s/slipway/internal/localinfra/exactmode"
)

// rootfs is laid over the Debian system. A file whose name ends in .tmpl is
// rendered with nodeSettings.
//
//go:embed rootfs
var rootfs embed.FS

type nodeSettings struct {
	SandboxImage string
}

var maskedUnits = []string{
	// These would act on the kernel or the devices, which are the host's.
	"dev-hugepages.mount",
	"fstrim.timer",
	"proc-sys-fs-binfmt_misc.automount",
	"proc-sys-fs-binfmt_misc.mount",
	"sys-fs-fuse-connections.mount",
	"sys-kernel-config.mount",
	"sys-kernel-debug.mount",
	"sys-kernel-tracing.mount",
	"systemd-binfmt.service",
	"systemd-journald-audit.socket",
	"systemd-modules-load.service",
	"systemd-pstore.service",
	"systemd-random-seed.service",
	"systemd-remount-fs.service",
	"systemd-sysctl.service",
	"systemd-udevd.service",

	// The machine runtime provides the network and /tmp.
	"cloud-init-hotplugd.socket",
	"dhcpcd.service",
	"systemd-networkd-wait-online.service",
	"tmp.mount",

	// Nobody logs in.
	"console-getty.service",
	"getty.target",
	"systemd-firstboot.service",
	"systemd-logind.service",

	// Packages never change, so their upkeep would only slow the first boot.
	"apt-daily-upgrade.timer",
	"apt-daily.timer",
	"dpkg-db-backup.timer",
	"ldconfig.service",
	"systemd-journal-catalog-update.service",
	"systemd-sysusers.service",

	// HAProxy is in the image for the API load balancer, not for nodes.
	"haproxy.service",
}

// configLayer is the content of the layer that turns Debian into a node. Both
// maps are keyed by path.
type configLayer struct {
	Files    map[string][]byte
	Symlinks map[string]string
}

func newConfigLayer(settings nodeSettings) (configLayer, error) {
	const units = "etc/systemd/system"
	layer := configLayer{
		Files:    map[string][]byte{},
		Symlinks: map[string]string{units + "/multi-user.target.wants/kubelet.service": "../kubelet.service"},
	}
	for _, unit := range maskedUnits {
		layer.Symlinks[path.Join(units, unit)] = "/dev/null"
	}
	err := fs.WalkDir(rootfs, "rootfs", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := rootfs.ReadFile(name)
		target, isTemplate := strings.CutSuffix(strings.TrimPrefix(name, "rootfs/"), ".tmpl")
		if err == nil && isTemplate {
			data, err = render(name, data, settings)
		}
		layer.Files[target] = data
		return err
	})
	if err != nil {
		return configLayer{}, fmt.Errorf("rendering the node configuration: %w", err)
	}
	return layer, nil
}

func render(name string, text []byte, settings nodeSettings) ([]byte, error) {
	tmpl, err := template.New(name).Parse(string(text))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = tmpl.Execute(&out, settings)
	return out.Bytes(), err
}

func (l configLayer) name() string {
	return "config-" + fingerprint(l)
}

func (l configLayer) write(dir string) error {
	for name, data := range l.Files {
		if err := exactmode.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			return err
		}
	}
	for name, target := range l.Symlinks {
		link := filepath.Join(dir, name)
		if err := errors.Join(exactmode.MkdirAll(filepath.Dir(link)), os.Symlink(target, link)); err != nil {
			return err
		}
	}
	return nil
}
