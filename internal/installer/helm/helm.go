// Package helm is the inside of the installer's process, and the only importer of Helm.
package helm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"helm.sh/helm/v4/pkg/kube"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/installer"
)

// fieldManager is that of Helm's own command, so that either can upgrade what the other installed.
const fieldManager = "helm"

// Serve reads one job, calls started, and writes the result.
func Serve(input io.Reader, output io.Writer, started func()) error {
	var job installer.Job
	if err := json.NewDecoder(input).Decode(&job); err != nil {
		return err
	}
	started()
	if err := limitResources(); err != nil {
		return err
	}
	// Helm logs values.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	kube.ManagedFieldsManager = fieldManager
	return json.NewEncoder(output).Encode(Do(context.Background(), job))
}

// work is a job under way.
type work struct {
	installer.Job
	result installer.Result
	// secrets are the texts that no message may repeat.
	secrets []string
	// secretValues are the values that came from Secrets.
	secretValues values
}

// Do does a job in this process.
func Do(ctx context.Context, job installer.Job) installer.Result {
	w := &work{Job: job, secrets: []string{job.Password}}
	var err error
	switch job.Action {
	case installer.Check:
		err = w.check(ctx)
	case installer.Install:
		err = w.install(ctx)
	case installer.Uninstall:
		err = w.uninstall(ctx)
	default:
		err = fmt.Errorf("there is no action %q", job.Action)
	}
	if err != nil {
		failure, ok := errors.AsType[*installer.Failure](err)
		if !ok {
			failure = &installer.Failure{What: err.Error()}
		}
		failure.What = w.fitToShow(failure.What)
		failure.Cure = cmp.Or(w.fitToShow(failure.Cure), "correct its chart, values or objects; it is tried again meanwhile")
		w.result.Failure = failure
	}
	for i, doubt := range w.result.Doubts {
		w.result.Doubts[i].What = w.fitToShow(doubt.What)
	}
	return w.result
}

func (w *work) fitToShow(message string) string {
	const maxLength = 600
	message = strings.Join(strings.Fields(hide(message, w.secrets)), " ")
	return finding.Printable(strings.ToValidUTF8(message[:min(len(message), maxLength)], ""))
}

func failed(field, what, cure string) error {
	return &installer.Failure{Field: field, What: what, Cure: cure}
}
