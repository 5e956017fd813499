package host

import (
	"context"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/localinfra/network"
)

// Problem is a missing prerequisite.
type Problem struct{ What, Cure string }

// Needs is what a site asks of the host. Zero fields are not checked.
type Needs struct {
	Directory string
	CIDR      netip.Prefix
	Egress    bool
}

// Check returns everything that keeps this host from running local clusters.
// It changes nothing and starts no program.
func Check(_ context.Context, needs Needs) []Problem { return systemProbes().check(needs) }

// probes are all that Check knows of the host.
type probes struct {
	linux    bool
	root     bool
	files    fs.FS // rooted at /
	lookPath func(program string) (string, error)
	// filesystem describes where a directory is, or would be if it were made.
	filesystem func(dir string) (filesystem, error)
	routes     func() ([]netip.Prefix, error)
}

type filesystem struct {
	kind             string
	readOnly, noExec bool
}

func (p probes) check(needs Needs) []Problem {
	if !p.linux {
		return []Problem{{"the local site needs Linux", "run Slipway on a Linux host or in a Linux virtual machine"}}
	}
	var problems []Problem
	if !p.root {
		problems = append(problems, Problem{"the local site needs root", "run the management plane as root, for instance with sudo"})
	}
	return slices.Concat(problems,
		p.checkProgram("runc", "runc"),
		p.checkNamespaces(),
		p.checkModules(),
		p.checkCgroups(),
		p.checkDirectory(needs.Directory),
		p.checkRange(needs.CIDR),
		p.checkEgress(needs.Egress),
	)
}

func (p probes) checkProgram(program, pkg string) []Problem {
	if _, err := p.lookPath(program); err == nil {
		return nil
	}
	// An ordinary user's PATH lacks sbin, which does not mean that root's does.
	if !p.root && p.exists("usr/sbin/"+program) {
		return nil
	}
	return []Problem{{program + " is not on the PATH", "install it, on Debian or Ubuntu with: apt-get install " + pkg}}
}

func (p probes) checkDirectory(dir string) []Problem {
	if dir == "" {
		return nil
	}
	const cure = "set the Site's spec.local.directory to a directory on a local file system such as ext4, XFS or Btrfs"
	found, err := p.filesystem(dir)
	kind, _, _ := strings.Cut(found.kind, ".") // as in fuse.sshfs
	switch {
	case err != nil:
		return []Problem{{fmt.Sprintf("directory %s cannot be used: %v", dir, err), cure}}
	case slices.Contains(unfitForOverlay, kind):
		return []Problem{{fmt.Sprintf("directory %s is on %s, which cannot hold machines' overlay disks", dir, found.kind), cure}}
	case found.readOnly:
		return []Problem{{fmt.Sprintf("directory %s is on a read-only file system", dir), cure}}
	case found.noExec:
		return []Problem{{fmt.Sprintf("directory %s is on a file system mounted noexec", dir), cure + ", mounted without noexec"}}
	}
	return nil
}

var unfitForOverlay = []string{
	"9p", "aufs", "cifs", "ecryptfs", "exfat", "fuse", "fuseblk", "nfs", "nfs4", "ntfs3", "overlay", "smb3", "vboxsf", "vfat", "virtiofs",
}

func (p probes) checkRange(cidr netip.Prefix) []Problem {
	if !cidr.IsValid() {
		return nil
	}
	const cure = "set the Site's spec.local.cidr to a private IPv4 range that this host does not use"
	if err := network.ValidateRange(cidr); err != nil {
		return []Problem{{err.Error(), cure}}
	}
	routes, err := p.routes()
	if err != nil {
		return []Problem{{fmt.Sprintf("%s was not checked against the host's routes: %v", cidr, err), "try again"}}
	}
	if _, found := network.FirstFree(cidr, routes); !found {
		return []Problem{{fmt.Sprintf("the host has routes into every /24 of %s", cidr), cure}}
	}
	return nil
}

func (p probes) checkEgress(egress bool) []Problem {
	if !egress {
		return nil
	}
	problems := p.checkProgram("nft", "nftables")
	if !network.Forwards(p.files) {
		problems = append(problems, Problem{
			"egress needs IPv4 forwarding, which is off on this host",
			"run: sysctl -w net.ipv4.ip_forward=1, and put that setting in /etc/sysctl.d to keep it after a reboot",
		})
	}
	if _, err := network.Resolver(p.files); err != nil {
		problems = append(problems, Problem{"egress needs DNS, but " + err.Error(), "add one that machines can reach to /etc/resolv.conf"})
	}
	return problems
}

func (p probes) exists(path string) bool {
	_, err := fs.Stat(p.files, path)
	return err == nil
}

// read returns a file's text, or nothing if it cannot be read.
func (p probes) read(path string) string {
	text, _ := fs.ReadFile(p.files, path)
	return string(text)
}
