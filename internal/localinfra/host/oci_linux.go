package host

import (
	"os"
	"path/filepath"

	"github.com/opencontainers/runtime-spec/specs-go"
)

const (
	containerPath   = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	cpuPeriodMicros = 100_000
	tasksPerCPU     = 4096
)

// machineCapabilities suffice for systemd, containerd and the kubelet. Left
// out are those that reach straight into the host: its clock, modules, raw
// devices, log and power.
var machineCapabilities = []string{
	"CAP_AUDIT_WRITE", "CAP_BPF", "CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_DAC_READ_SEARCH", "CAP_FOWNER",
	"CAP_FSETID", "CAP_IPC_LOCK", "CAP_IPC_OWNER", "CAP_KILL", "CAP_LEASE", "CAP_MKNOD",
	"CAP_NET_ADMIN", "CAP_NET_BIND_SERVICE", "CAP_NET_BROADCAST", "CAP_NET_RAW", "CAP_SETFCAP", "CAP_SETGID",
	"CAP_SETPCAP", "CAP_SETUID", "CAP_SYS_ADMIN", "CAP_SYS_CHROOT", "CAP_SYS_NICE", "CAP_SYS_PTRACE",
}

// baseSpec is what machines and the balancer have in common. An empty
// networkNamespace asks for a new one.
func baseSpec(hostname, networkNamespace string, process specs.Process) specs.Spec {
	process.Cwd = "/"
	process.Env = append(process.Env, containerPath)
	return specs.Spec{
		Hostname: hostname,
		Process:  &process,
		Mounts: []specs.Mount{
			kernelMount("proc", "/proc", "nosuid", "noexec", "nodev"),
			kernelMount("tmpfs", "/dev", "nosuid", "mode=755", "size=64m"),
		},
		Linux: &specs.Linux{
			Namespaces: []specs.LinuxNamespace{
				{Type: specs.PIDNamespace},
				{Type: specs.MountNamespace},
				{Type: specs.UTSNamespace},
				{Type: specs.IPCNamespace},
				// The container's cgroup becomes its root, on v1 as on v2, where
				// systemd then moves itself aside and hands the controllers down.
				{Type: specs.CgroupNamespace},
				{Type: specs.NetworkNamespace, Path: networkNamespace},
			},
			RootfsPropagation: "rprivate",
			// runc adds the harmless devices, such as /dev/null.
			Resources:     &specs.LinuxResources{Devices: []specs.LinuxDeviceCgroup{{Allow: false, Access: "rwm"}}},
			ReadonlyPaths: []string{"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"},
			MaskedPaths:   []string{"/proc/kcore", "/proc/kmsg", "/sys/firmware"},
		},
	}
}

func machineSpec(m Machine, d disk) specs.Spec {
	spec := baseSpec(m.Name, "", specs.Process{
		Args: []string{nodeInitPath},
		Env:  []string{"container=slipway"}, // tells systemd to leave the hardware alone
		Capabilities: &specs.LinuxCapabilities{
			Bounding: machineCapabilities, Permitted: machineCapabilities, Effective: machineCapabilities,
		},
	})
	spec.Mounts = append(spec.Mounts,
		kernelMount("devpts", "/dev/pts", "nosuid", "noexec", "newinstance", "ptmxmode=0666", "mode=0620", "gid=5"),
		kernelMount("mqueue", "/dev/mqueue", "nosuid", "noexec", "nodev"),
		kernelMount("tmpfs", "/dev/shm", "nosuid", "nodev", "mode=1777"),
		kernelMount("tmpfs", "/run", "nosuid", "mode=755"),
		kernelMount("tmpfs", "/tmp", "nosuid", "nodev", "mode=1777"),
		kernelMount("sysfs", "/sys", "nosuid", "noexec", "nodev", "ro"),
		kernelMount("cgroup", "/sys/fs/cgroup", "nosuid", "noexec", "nodev", "rw"), // runc picks v1 or v2
	)
	for _, mountPoint := range volumes {
		spec.Mounts = append(spec.Mounts, bindMount(d.volume(mountPoint), mountPoint, "rw"))
	}
	for _, path := range kernelDescriptions() {
		spec.Mounts = append(spec.Mounts, bindMount(path, path, "ro"))
	}

	limits := spec.Linux.Resources
	if m.CPU > 0 {
		limits.CPU = &specs.LinuxCPU{Quota: new(int64(m.CPU) * cpuPeriodMicros), Period: new(uint64(cpuPeriodMicros))}
		limits.Pids = &specs.LinuxPids{Limit: new(int64(m.CPU) * tasksPerCPU)}
	}
	if m.Memory > 0 {
		limits.Memory = &specs.LinuxMemory{Limit: &m.Memory}
	}
	return spec
}

// kernelDescriptions lists the host's files that describe the shared kernel.
// kubeadm's preflight check fails without its configuration, which Debian and
// Ubuntu keep only in /boot, and kube-proxy's pod mounts /lib/modules.
func kernelDescriptions() []string {
	paths, _ := filepath.Glob("/boot/config-*")
	if _, err := os.Stat("/lib/modules"); err == nil {
		paths = append(paths, "/lib/modules")
	}
	return paths
}

func kernelMount(kind, destination string, options ...string) specs.Mount {
	return specs.Mount{Type: kind, Source: kind, Destination: destination, Options: options}
}

func bindMount(source, destination, access string) specs.Mount {
	return specs.Mount{Type: "bind", Source: source, Destination: destination, Options: []string{"bind", "rprivate", access}}
}
