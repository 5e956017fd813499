// Package runner runs upstream managers as processes of the embedded plane. It
// works in the controllers' process, and leaves the processes to the supervisor.
package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/plane/supervisor"
)

// Runner implements component.Runner.
type Runner struct {
	Home plane.Home
	// BuiltIn says whether this process runs the built-in Cluster API.
	BuiltIn bool

	// editing is held from reading the roster until it is written.
	editing sync.Mutex
	// fetching is shared by attendants whose images are not yet on the roster.
	fetching sync.RWMutex
}

func (r *Runner) file(id string) string {
	return filepath.Join(r.Home.Releases(), filepath.Base(id)+".json")
}

func (r *Runner) paths(installed v1.Installed) (paths []string) {
	if installed.Release != "" {
		paths = []string{r.file(installed.Release)}
	}
	for _, image := range installed.Images {
		paths = append(paths, r.Home.Image(image))
	}
	return paths
}

// Host implements component.Runner.
func (r *Runner) Host() component.Host { return component.Host{} }

// Has implements component.Runner.
func (r *Runner) Has(installed v1.Installed) bool {
	return !slices.ContainsFunc(r.paths(installed), func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
}

// Load implements component.Runner.
func (r *Runner) Load(id string) (*component.Release, error) {
	data, err := os.ReadFile(r.file(id))
	if err != nil {
		return nil, err
	}
	release := &component.Release{}
	if err := json.Unmarshal(data, release); err != nil {
		return nil, fmt.Errorf("reading %s: %w", r.file(id), err)
	}
	return release, nil
}

// Endpoint implements component.Runner.
func (r *Runner) Endpoint(part component.Part) (component.Endpoint, error) {
	authority, err := r.Home.ManagerAuthority()
	if err != nil {
		return component.Endpoint{}, err
	}
	return component.Endpoint{URL: plane.URL(plane.ManagerAddress(part.Manager.WebhookPort)), Authority: authority.CertificatePEM()}, nil
}

// Run implements component.Runner.
func (r *Runner) Run(set []v1.Installed) error {
	r.editing.Lock()
	defer r.editing.Unlock()
	running, err := r.Home.Roster()
	if err != nil {
		return err
	}
	roster := plane.Roster{WithoutBuiltIn: !slices.ContainsFunc(set, func(c v1.Installed) bool { return c.Mode == v1.RunBuiltIn })}
	for _, installed := range set {
		if installed.Mode != v1.RunUpstream {
			continue
		}
		entries, err := r.entries(installed, running)
		if err != nil {
			return err
		}
		roster.Managers = append(roster.Managers, entries...)
	}
	roster.Managers = append(roster.Managers, running.Attendants()...)
	return r.Home.SetRoster(roster)
}

// entries spares reading a release that runs already.
func (r *Runner) entries(installed v1.Installed, running plane.Roster) ([]plane.RosterEntry, error) {
	entries := slices.DeleteFunc(slices.Clone(running.Managers), func(e plane.RosterEntry) bool { return e.Release != installed.Release })
	if len(entries) > 0 {
		return entries, nil
	}
	release, err := r.Load(installed.Release)
	if err != nil {
		return nil, err
	}
	for _, manager := range release.Managers() {
		entries = append(entries, plane.RosterEntry{Component: release.Name, Version: release.Version, Release: release.ID, Manager: *manager})
	}
	return entries, nil
}

// Observe implements component.Runner.
func (r *Runner) Observe() (component.Observation, error) {
	roster, err := r.Home.Roster()
	if err != nil {
		return component.Observation{}, err
	}
	status, err := r.Home.Status()
	observed := component.Observation{Current: status.Ready && status.Roster == roster.ID() && roster.WithoutBuiltIn != r.BuiltIn}
	for _, manager := range status.Managers {
		process := component.Process{Component: manager.Component, Manager: manager.Name, Deaths: manager.Restarts, Cause: manager.LastFailure, Log: manager.Log}
		if manager.State == supervisor.Running {
			process.Uptime = max(time.Since(manager.Since), 1)
		}
		observed.Managers = append(observed.Managers, process)
	}
	return observed, err
}

// Keep implements component.Runner.
func (r *Runner) Keep(set []v1.Installed) error {
	// What is on its way would look unused. A later call frees the rest.
	if !r.fetching.TryLock() {
		return nil
	}
	defer r.fetching.Unlock()
	roster, err := r.Home.Roster()
	if err != nil {
		return err
	}
	var kept []string
	for _, installed := range set {
		kept = append(kept, r.paths(installed)...)
	}
	for _, entry := range roster.Managers {
		kept = append(kept, filepath.Join(r.Home.Runs(), entry.Name), r.Home.Image(entry.Image), r.file(entry.Release))
	}
	for _, dir := range []string{r.Home.Releases(), r.Home.Images(), r.Home.Runs()} {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); !slices.Contains(kept, path) {
				if err := os.RemoveAll(path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
