// Command slipway is managed Kubernetes for people who own their hardware.
package main

import (
	"os"

	"github.com/slipway-k8s/slipway/internal/cli"
)

func main() {
	if code, isChild := runChild(os.Args[1:]); isChild {
		os.Exit(code)
	}
	os.Exit(cli.Main())
}
