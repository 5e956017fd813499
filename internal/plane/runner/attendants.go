package runner

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/plane"
)

// Attend implements component.Runner.
func (r *Runner) Attend(ctx context.Context, attendant component.Attendant) (component.Process, error) {
	roster, err := r.Home.Roster()
	if err != nil {
		return component.Process{}, err
	}
	release := digest(attendant, attendant.Args("", "", ""))
	if !slices.ContainsFunc(roster.Managers, func(e plane.RosterEntry) bool { return e.Release == release && r.hasImage(e) }) {
		// Whatever the supervisor last said is of its predecessor.
		return component.Process{Log: r.Home.Log(attendant.Name)}, r.enrol(ctx, attendant, release, roster)
	}
	observed, err := r.Observe()
	if i := slices.IndexFunc(observed.Managers, func(p component.Process) bool { return p.Manager == attendant.Name }); i >= 0 {
		return observed.Managers[i], err
	}
	return component.Process{Log: r.Home.Log(attendant.Name)}, err
}

// enrol puts an attendant on the roster. The supervisor restarts it if its release is another.
func (r *Runner) enrol(ctx context.Context, attendant component.Attendant, release string, roster plane.Roster) error {
	r.fetching.RLock()
	defer r.fetching.RUnlock()
	entry := plane.RosterEntry{Component: attendant.Component, Version: attendant.Version, Release: release, Cluster: attendant.Cluster, Source: digest(attendant.Image)}
	// Clusters of one Site share the image, and a renewed kubeconfig needs no registry.
	if i := slices.IndexFunc(roster.Managers, func(e plane.RosterEntry) bool { return e.Source == entry.Source && r.hasImage(e) }); i >= 0 {
		entry.Manager = roster.Managers[i].Manager
	} else {
		fetched, err := r.Fetch(ctx, component.Request{Name: attendant.Component, Image: &attendant.Image})
		if err != nil {
			return err
		}
		entry.Manager = *fetched.Managers()[0]
	}
	ports, err := plane.FreePorts(ctx, 1)
	if err != nil {
		return err
	}
	entry.Name, entry.Namespace, entry.ServiceAccount = attendant.Name, attendant.Namespace, attendant.ServiceAccount
	entry.HealthPort, entry.ReadyPath, entry.AlivePath = ports[0], attendant.HealthPath, attendant.HealthPath
	entry.ClusterKubeconfig = attendant.Kubeconfig
	entry.Args = attendant.Args(path.Join(plane.OwnFolder, plane.ManagerKubeconfig), path.Join(plane.OwnFolder, plane.ClusterKubeconfig), plane.ManagerAddress(ports[0]).String())
	return r.setAttendant(attendant.Cluster, entry)
}

// Dismiss implements component.Runner.
func (r *Runner) Dismiss(cluster types.NamespacedName) error { return r.setAttendant(cluster) }

// setAttendant gives a cluster one entry or none, and removes the credentials of one that goes.
func (r *Runner) setAttendant(cluster types.NamespacedName, entries ...plane.RosterEntry) error {
	r.editing.Lock()
	defer r.editing.Unlock()
	roster, err := r.Home.Roster()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(roster.Managers, func(e plane.RosterEntry) bool { return e.Cluster == cluster })
	if i < 0 && entries == nil {
		return nil
	}
	var old plane.RosterEntry
	if i >= 0 {
		old, roster.Managers = roster.Managers[i], slices.Delete(roster.Managers, i, i+1)
	}
	roster.Managers = append(roster.Managers, entries...)
	if err := r.Home.SetRoster(roster); err != nil || entries != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(r.Home.Runs(), old.Name))
}

// Attended implements component.Runner.
func (r *Runner) Attended() (clusters []types.NamespacedName, _ error) {
	roster, err := r.Home.Roster()
	for _, entry := range roster.Attendants() {
		clusters = append(clusters, entry.Cluster)
	}
	return clusters, err
}

func (r *Runner) hasImage(entry plane.RosterEntry) bool {
	_, err := os.Stat(r.Home.Image(entry.Image))
	return err == nil
}

func digest(values ...any) string {
	// They are plain data, so they encode.
	data, _ := json.Marshal(values)
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}
