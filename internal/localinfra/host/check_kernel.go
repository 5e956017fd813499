package host

import (
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// kernelModules are loaded on first use, so it is enough that they could be.
var kernelModules = []struct{ feature, module, option string }{
	{"overlayfs", "overlay", "CONFIG_OVERLAY_FS"},
	{"veth links", "veth", "CONFIG_VETH"},
	{"bridges", "bridge", "CONFIG_BRIDGE"},
	{"connection tracking", "nf_conntrack", "CONFIG_NF_CONNTRACK"},
	{"NAT", "nf_nat", "CONFIG_NF_NAT"},
	{"nftables", "nf_tables", "CONFIG_NF_TABLES"},
	{"iptables over nftables", "nft_compat", "CONFIG_NFT_COMPAT"},
}

func (p probes) checkModules() []Problem {
	release := strings.TrimSpace(p.read("proc/sys/kernel/osrelease"))
	installed := sync.OnceValue(func() string {
		return p.read("lib/modules/"+release+"/modules.builtin") + p.read("lib/modules/"+release+"/modules.dep")
	})
	config := sync.OnceValue(func() string { return p.kernelConfig(release) })

	var problems []Problem
	for _, m := range kernelModules {
		switch {
		case p.exists("sys/module/" + m.module):
		case strings.Contains(installed(), "/"+m.module+".ko"):
		case strings.Contains(config(), "\n"+m.option+"=y"):
		case installed() == "" && config() == "":
			// Built-in code need not show in /sys/module, so nothing here can tell.
		default:
			problems = append(problems, Problem{
				fmt.Sprintf("the kernel lacks %s (module %s)", m.feature, m.module),
				fmt.Sprintf("install the modules of kernel %s and run: modprobe %s; or boot a kernel built with %s", release, m.module, m.option),
			})
		}
	}
	return problems
}

func (p probes) kernelConfig(release string) string {
	if unzipped, err := gzip.NewReader(strings.NewReader(p.read("proc/config.gz"))); err == nil {
		text, _ := io.ReadAll(unzipped)
		return string(text)
	}
	return p.read("boot/config-" + release)
}

func (p probes) checkNamespaces() []Problem {
	missing := slices.DeleteFunc([]string{"cgroup", "ipc", "mnt", "net", "pid", "uts"}, func(kind string) bool {
		return p.exists("proc/self/ns/" + kind)
	})
	if len(missing) == 0 {
		return nil
	}
	return []Problem{{
		"the kernel lacks these kinds of namespace: " + strings.Join(missing, ", "),
		"boot a kernel that supports containers, such as your distribution's own",
	}}
}

// checkCgroups looks for the controllers that kubeadm insists on.
func (p probes) checkCgroups() []Problem {
	var missing []string
	if unified := "sys/fs/cgroup/cgroup.controllers"; p.exists(unified) {
		available := strings.Fields(p.read(unified))
		missing = slices.DeleteFunc([]string{"cpu", "cpuset", "memory", "pids"}, func(controller string) bool {
			return slices.Contains(available, controller)
		})
	} else {
		missing = slices.DeleteFunc([]string{"cpu", "cpuacct", "cpuset", "devices", "freezer", "memory", "pids"}, func(controller string) bool {
			return p.exists("sys/fs/cgroup/" + controller + "/cgroup.procs")
		})
	}
	if len(missing) == 0 {
		return nil
	}
	return []Problem{{
		"these cgroup controllers are not available under /sys/fs/cgroup: " + strings.Join(missing, ", "),
		"mount cgroup2 there, and enable them on the kernel's command line, as in cgroup_enable=" + missing[0],
	}}
}
