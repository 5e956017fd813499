package apart

import "os/exec"

// Group does nothing: Windows cannot pass an interrupt on, so the child has to get the console's own.
func Group(*exec.Cmd) {}
