package nodeimage

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

const debianKeyring = "/usr/share/keyrings/debian-archive-keyring.gpg"

// archiveKeys sign Debian 13's package lists, and either is enough. Debian 12's
// key is what lets Ubuntu 24.04, whose keyring predates Debian 13, verify them.
var archiveKeys = []string{
	"04B54C3CDCA79751B16BC6B5225629DF75B188BD", // 13, trixie
	"B8B80B5B623EAB6AD8775C45B7C5D7D6350947F8", // 12, bookworm
}

// hostProblems lists what this host lacks for a build. It changes nothing.
func (s *Store) hostProblems() []Problem {
	if _, known := processors[runtime.GOARCH]; runtime.GOOS != "linux" || !known {
		return []Problem{{
			What: fmt.Sprintf("local node images cannot be built on %s/%s", runtime.GOOS, runtime.GOARCH),
			Cure: "use a Linux host or virtual machine, amd64 or arm64",
		}}
	}
	var problems []Problem
	if os.Geteuid() != 0 {
		problems = append(problems, Problem{What: "building a node image needs root", Cure: "run the command with sudo"})
	} else { // only root has chroot on its PATH
		problems = append(problems, programProblems("mount", "mount")...)
		problems = append(problems, programProblems("chroot", "coreutils")...)
	}
	if !exists(s.path("layers", baseLayerName())) {
		problems = append(problems, programProblems("mmdebstrap", "mmdebstrap")...)
		problems = append(problems, keyringProblems(debianKeyring)...)
	}
	dir := s.dir
	for !exists(dir) {
		dir = filepath.Dir(dir)
	}
	return append(problems, fileSystemProblems(dir)...)
}

func programProblems(program, debianPackage string) []Problem {
	if _, err := exec.LookPath(program); err != nil {
		return []Problem{{What: program + " is not on the PATH", Cure: "run `apt-get install " + debianPackage + "`"}}
	}
	return nil
}

func keyringProblems(path string) []Problem {
	keyring, err := os.ReadFile(path)
	if err != nil {
		return []Problem{{
			What: fmt.Sprintf("Debian's packages cannot be verified: %v", err),
			Cure: "run `apt-get install debian-archive-keyring`",
		}}
	}
	// A key's signatures on itself carry its fingerprint, so there is no need to parse OpenPGP.
	holds := func(key string) bool {
		raw, err := hex.DecodeString(key)
		return err == nil && bytes.Contains(keyring, raw)
	}
	if slices.ContainsFunc(archiveKeys, holds) {
		return nil
	}
	return []Problem{{
		What: fmt.Sprintf("%s is too old to verify Debian %s", path, debianRelease),
		Cure: "upgrade debian-archive-keyring to 2023.3 or later; if your distribution has none so new, " +
			"install Debian's own from https://packages.debian.org/" + debianSuite + "/debian-archive-keyring",
	}}
}
