package main

import (
	"github.com/slipway-k8s/slipway/internal/component/sandbox"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/plane/builtin"
)

// runChild runs what a manager starts this binary for, if the arguments ask for that.
func runChild(args []string) (code int, isChild bool) {
	switch {
	case len(args) == 2 && args[0] == plane.PartCommand:
		return builtin.Main(args[1]), true
	case len(args) > 1 && args[0] == sandbox.Command:
		return sandbox.Main(args[1:]), true
	}
	return 0, false
}
