package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/component/fetch"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/plane/supervisor"
)

// fetchOne reads a request on standard input, and writes the release to standard output.
func fetchOne(home plane.Home) error {
	var request component.Request
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return err
	}
	supervisor.ExitWithParent()
	release, err := fetch.Release(context.Background(), fetch.Folders{Config: home.ClusterctlConfig(), Overrides: home.Overrides(), Image: home.Image}, request)
	if err != nil {
		// The caller shows the last line.
		return errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	return json.NewEncoder(os.Stdout).Encode(release)
}
