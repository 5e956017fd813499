// Command slipway is managed Kubernetes for people who own their hardware.
package main

import (
	"os"

	"github.com/slipway-k8s/slipway/internal/cli"
	"github.com/slipway-k8s/slipway/internal/component/sandbox"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/plane/builtin"
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == plane.PartCommand {
		os.Exit(builtin.Main(os.Args[2]))
	}
	if len(os.Args) > 2 && os.Args[1] == sandbox.Command {
		os.Exit(sandbox.Main(os.Args[2:]))
	}
	os.Exit(cli.Main())
}
