package spec

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	noSSHKeys  = "none"
	maxSSHKeys = 20
	// maxSSHKeyLength is Cluster API's limit.
	maxSSHKeyLength = 2048
)

// keyParts counts the parts of each type of public key, its name included.
var keyParts = map[string]int{
	"ssh-ed25519": 2, "ssh-rsa": 3, "ecdsa-sha2-nistp256": 3, "ecdsa-sha2-nistp384": 3, "ecdsa-sha2-nistp521": 3,
	"sk-ssh-ed25519@openssh.com": 3, "sk-ecdsa-sha2-nistp256@openssh.com": 4,
}

// SSHKeys returns a cluster's keys in order and without their comments,
// which Cluster API would paste into YAML as they are.
func SSHKeys(cluster *v1.ManagedClusterSpec) (keys []string) {
	for _, line := range cluster.SSHKeys {
		if key, ok := parseSSHKey(line); ok {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func parseSSHKey(line string) (key string, ok bool) {
	words := strings.Fields(line)
	if len(words) < 2 || strings.Contains(strings.TrimSpace(line), "\n") {
		return "", false
	}
	rest, err := base64.StdEncoding.DecodeString(words[1])
	var parts []string
	// Each part follows its length, which shows a key that was cut short.
	for len(rest) >= 4 && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-4) {
		end := 4 + binary.BigEndian.Uint32(rest)
		parts, rest = append(parts, string(rest[4:end])), rest[end:]
	}
	return words[0] + " " + words[1], err == nil && len(rest) == 0 && len(parts) > 0 && parts[0] == words[0] && len(parts) == keyParts[words[0]]
}

// validateSSHKeys never repeats an entry, which may be a private key.
func validateSSHKeys(r finding.Report, lines []string) {
	validateEach(r, lines, maxSSHKeys, "keys", func(at finding.Report, line string) {
		switch _, ok := parseSSHKey(line); {
		case line == noSSHKeys && len(lines) == 1:
		case line == noSSHKeys:
			at.Error(`"none" stands alone`, "remove it, or the keys")
		case strings.Contains(line, "PRIVATE KEY"):
			at.Error("this is a private key", "give the line of its .pub file, and replace the key if others have seen this")
		case !ok:
			at.Error("this is not a whole public key", "give the one line of a .pub file, which starts with a type such as ssh-ed25519")
		default:
			validateLength(at, "the key", len(line), maxSSHKeyLength, "its comment, or use a key of at most 8,192 bits")
		}
	})
}
