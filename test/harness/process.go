package harness

import (
	"fmt"
	"os"
	"strings"
)

// Alive reports whether a process runs. A zombie does not: in a container,
// nothing may ever reap it.
func Alive(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	// A main thread is a zombie while the others still hold the process's files.
	return err == nil && (!strings.Contains(string(status), "State:\tZ") || !strings.Contains(string(status), "Threads:\t1\n"))
}
