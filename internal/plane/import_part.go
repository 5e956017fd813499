package plane

import "os/exec"

// PartImport is not supervised. It imports one node image, and ends.
const PartImport = "import"

// ImportCommand returns a command that runs PartImport, and is told as little as Helm's.
func (h Home) ImportCommand() *exec.Cmd {
	cmd := h.HelmCommand()
	cmd.Args[len(cmd.Args)-1] = PartImport
	return cmd
}

// Imports is the folder for images on their way to a site.
func (h Home) Imports() string { return h.path("imports") }
