package plane

import (
	"os/exec"
	"slices"
	"strings"
)

// PartHelm is not supervised. It does one job for an add-on, and ends.
const PartHelm = "helm"

// HelmCommand returns a command that runs PartHelm. It is not told where the plane's folder is, and gets no token or login.
func (h Home) HelmCommand() *exec.Cmd {
	cmd := h.FetchCommand()
	cmd.Args[len(cmd.Args)-1] = PartHelm
	cmd.Env = append(slices.DeleteFunc(cmd.Env, func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return !strings.HasSuffix(name, "_PROXY") && !strings.HasPrefix(name, "SSL_CERT_")
	}), "HOME=/nonexistent")
	return cmd
}
