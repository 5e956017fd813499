package plane

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-k8s/slipway/internal/component"
)

// Roster is what the Stack has the plane run. The controllers write it and the
// supervisor follows it, so a start needs neither the network nor the API server.
type Roster struct {
	// WithoutBuiltIn turns the built-in Cluster API off.
	WithoutBuiltIn bool          `json:"withoutBuiltIn,omitempty"`
	Managers       []RosterEntry `json:"managers,omitempty"`
}

// RosterEntry is one manager of a release.
type RosterEntry struct {
	Component string `json:"component"`
	Version   string `json:"version"`
	Release   string `json:"release"`
	// Cluster is set for an attendant, and Source then stands for where its image came from.
	Cluster types.NamespacedName `json:"cluster,omitzero"`
	Source  string               `json:"source,omitempty"`
	component.Manager
}

// Attendants lists the entries that serve one cluster, and are not the Stack's.
func (r Roster) Attendants() []RosterEntry {
	return slices.DeleteFunc(slices.Clone(r.Managers), func(e RosterEntry) bool { return e.Cluster.Name == "" })
}

// ID is the same for equal rosters, and empty for a plane that runs only what is built in.
func (r Roster) ID() string {
	if !r.WithoutBuiltIn && len(r.Managers) == 0 {
		return ""
	}
	// It was decoded from JSON, so it encodes.
	data, _ := json.Marshal(r)
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// rosterFile is outside components, which can be fetched again. Losing it would turn the built-in Cluster API on.
func (h Home) rosterFile() string { return h.path("roster.json") }

// Roster reads the plane's roster.
func (h Home) Roster() (roster Roster, _ error) {
	data, err := os.ReadFile(h.rosterFile())
	if errors.Is(err, fs.ErrNotExist) {
		return roster, nil
	} else if err != nil {
		return roster, err
	}
	if err := json.Unmarshal(data, &roster); err != nil {
		return roster, refuse("%s is damaged; restore it from a copy", h.rosterFile())
	}
	return roster, nil
}

// SetRoster stores the roster, and has the supervisor follow it.
func (h Home) SetRoster(roster Roster) error {
	status, err := h.Status()
	if err != nil {
		return err
	}
	if stored, err := h.Roster(); err == nil && stored.ID() == roster.ID() && status.Roster == roster.ID() {
		return nil
	}
	data, err := json.Marshal(roster)
	if err != nil {
		return err
	}
	if err := writeFile(h.rosterFile(), data); err != nil || !status.Running {
		return err
	}
	if err := signalRoster(status.PID); err != nil {
		return fmt.Errorf("telling the supervisor: %w", err)
	}
	return nil
}
