package proxmox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// vmConfig holds a VM's options, most of which are lists such as "ceph:base-1-disk-0,size=20G".
type vmConfig map[string]any

func (c *connection) config(ctx context.Context, vm *resource) (vmConfig, error) {
	return get[vmConfig](ctx, c, vmPath(vm)+"/config")
}

// copiesOf lists the templates that have a name. Without shared storage, each host has its own.
func (c *connection) copiesOf(ctx context.Context, ref string) inventory {
	return c.inventory(ctx).templates().where(func(template *resource) bool { return template.Name == ref })
}

func (config vmConfig) text(option string) string {
	if config[option] == nil {
		return ""
	}
	return fmt.Sprint(config[option])
}

// property returns one value of an option. That without a key has the empty one.
func (config vmConfig) property(option, key string) string {
	for part := range strings.SplitSeq(config.text(option), ",") {
		if name, value, named := strings.Cut(part, "="); named && name == key {
			return value
		} else if !named && key == "" {
			return part
		}
	}
	return ""
}

// numbered lists the options that are one of the prefixes and a number.
func (config vmConfig) numbered(prefixes ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(config)), func(option string) bool {
		prefix := strings.TrimRight(option, "0123456789")
		return prefix == option || !slices.Contains(prefixes, prefix)
	})
}

func (config vmConfig) disks() []string {
	return slices.DeleteFunc(config.numbered("scsi", "virtio", "sata", "ide"), func(option string) bool { return config.property(option, "media") == "cdrom" })
}

// bootDisk is empty for a VM without a disk.
func (config vmConfig) bootDisk() string {
	disks := config.disks()
	for _, option := range slices.Concat(strings.Split(config.property("boot", "order"), ";"), []string{config.text("bootdisk")}, disks) {
		if slices.Contains(disks, option) {
			return option
		}
	}
	return ""
}

// diskBytes is 0 where the option does not say.
func (config vmConfig) diskBytes(option string) int64 {
	size := config.property(option, "size")
	digits := strings.TrimRight(size, "KMGT")
	number, _ := strconv.ParseFloat(digits, 64)
	return int64(number * map[string]float64{"": 1, "K": 1 << 10, "M": mebibyte, "G": gibibyte, "T": 1 << 40}[size[len(digits):]])
}

// storages names those of every volume, a mounted ISO's too: any that is local ties a VM to its host.
func (config vmConfig) storages() (names []string) {
	for _, option := range config.numbered("scsi", "virtio", "sata", "ide", "efidisk", "tpmstate") {
		if name, _, isVolume := strings.Cut(config.property(option, "")+config.property(option, "file"), ":"); isVolume && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (config vmConfig) hasAgent() bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, config.property("agent", "")+config.property("agent", "enabled"))
}

func (config vmConfig) arch() string {
	if config.text("arch") == "aarch64" {
		return "arm64"
	}
	return "amd64"
}

func (config vmConfig) plugs() (plugs []v1.ProxmoxNetwork) {
	for _, option := range config.numbered("net") {
		plug := v1.ProxmoxNetwork{Bridge: config.property(option, "bridge")}
		if tag, err := strconv.ParseInt(config.property(option, "tag"), 10, 32); err == nil {
			plug.VLAN = new(int32(tag))
		}
		if plug.Bridge != "" {
			plugs = append(plugs, plug)
		}
	}
	return plugs
}
