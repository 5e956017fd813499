package plane

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-k8s/slipway/internal/component/sandbox"
	"github.com/slipway-k8s/slipway/internal/plane/supervisor"
)

// managers keeps the upstream managers of a roster running.
type managers struct {
	*supervisor.Supervisor
	home   Home
	config Config
	roster Roster
	// noSandbox says why the host allows none, if it does not.
	noSandbox func() string
}

func newManagers(home Home, config Config, log *slog.Logger) *managers {
	m := &managers{Supervisor: supervisor.Start(nil, supervisor.DefaultTiming(), log), home: home, config: config}
	m.noSandbox = sync.OnceValue(home.trySandbox)
	return m
}

// trySandbox says why the kernel refuses an empty sandbox, if it does. After any
// other failure a manager is still started in one, or not at all.
func (h Home) trySandbox() string {
	dir, err := h.freshFolder("probe")
	if err != nil {
		return ""
	}
	cmd := h.self()
	sandbox.Box{Root: dir}.Enclose(cmd)
	if output, err := cmd.CombinedOutput(); sandbox.IsRefused(err) {
		return strings.TrimSpace(fmt.Sprintf("%v %s", err, output))
	}
	return ""
}

// follow stops the managers that a roster lacks, and then starts its new ones.
func (m *managers) follow(next Roster) {
	lacks := func(roster Roster, entry RosterEntry) bool {
		return !slices.ContainsFunc(roster.Managers, func(e RosterEntry) bool { return e.Name == entry.Name && e.Release == entry.Release })
	}
	var leaving []string
	for _, entry := range m.roster.Managers {
		if lacks(next, entry) {
			leaving = append(leaving, entry.Name)
		}
	}
	m.Remove(leaving...)
	for _, entry := range next.Managers {
		if lacks(m.roster, entry) {
			m.Add(m.home.managerPart(m.config, entry.Manager, m.noSandbox() == ""))
		}
	}
	m.roster = next
}

func (m *managers) statuses() (statuses []ManagerStatus) {
	for _, part := range m.Statuses() {
		entry := m.roster.Managers[slices.IndexFunc(m.roster.Managers, func(e RosterEntry) bool { return e.Name == part.Name })]
		status := ManagerStatus{Status: part, Component: entry.Component, Version: entry.Version, Image: entry.Image}
		if why := m.noSandbox(); why != "" {
			status.Exposures = append(status.Exposures, "it can read the plane's keys, because this host allows no user and mount namespaces: "+why)
		}
		// None has a flag for the address.
		if entry.WebhookPort != 0 {
			status.Exposures = append(status.Exposures, fmt.Sprintf("its webhook listens on every interface, at port %d", entry.WebhookPort))
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// starting reports whether a manager is still on its first try.
func (m *managers) starting() bool {
	return slices.ContainsFunc(m.Statuses(), func(s supervisor.Status) bool { return s.State == supervisor.Starting && s.Restarts == 0 })
}
