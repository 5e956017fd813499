package network

import (
	"errors"
	"io/fs"
	"net/netip"
	"strings"
)

// resolverFiles are tried in order. The later ones name the real servers
// behind the loopback stubs of systemd-resolved and NetworkManager.
var resolverFiles = []string{
	"etc/resolv.conf",
	"run/systemd/resolve/resolv.conf",
	"run/NetworkManager/no-stub-resolv.conf",
}

// Resolver returns the host's first name server that machines can reach too.
// root is the host's file system.
func Resolver(root fs.FS) (netip.Addr, error) {
	for _, file := range resolverFiles {
		text, _ := fs.ReadFile(root, file) // most hosts lack some of them
		for line := range strings.Lines(string(text)) {
			fields := strings.Fields(line)
			if len(fields) < 2 || fields[0] != "nameserver" {
				continue
			}
			server, err := netip.ParseAddr(fields[1])
			if err == nil && server.Is4() && !server.IsLoopback() && !server.IsUnspecified() {
				return server, nil
			}
		}
	}
	return netip.Addr{}, errors.New("the host has no IPv4 name server outside loopback")
}

// Forwards reports whether the host routes IPv4 packets. Egress needs that,
// but Slipway leaves the switch to the host's owner: it affects every link.
func Forwards(root fs.FS) bool {
	value, _ := fs.ReadFile(root, "proc/sys/net/ipv4/ip_forward")
	return strings.TrimSpace(string(value)) == "1"
}
