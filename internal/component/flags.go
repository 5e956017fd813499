package component

import (
	"fmt"
	"regexp"
)

// flagInHelp matches the flag that starts a line of help, as the packages flag and pflag print it.
var flagInHelp = regexp.MustCompile(`(?m)^\s+(?:-\w, )?--?([a-z][a-z-]+)(?:\s|\[|$)`)

// Ports are two free ones.
type Ports struct{ Webhook, Health uint16 }

// LeavePod gives a manager the flags with which it can share a host with others:
// ports of its own, no metrics and no leader election. Managers name these
// differently, so they are looked up in its help. A flag's last value counts.
func (m *Manager) LeavePod(help string, free Ports) {
	takes := map[string]bool{}
	for _, match := range flagInHelp.FindAllStringSubmatch(help, -1) {
		takes[match[1]] = true
	}
	set := func(value any, flags ...string) (found bool) {
		for _, flag := range flags {
			if takes[flag] {
				m.Args, found = append(m.Args, fmt.Sprintf("--%s=%v", flag, value)), true
			}
		}
		return found
	}
	set(false, "leader-elect", "enable-leader-election")
	set(0, "diagnostics-address", "metrics-bind-address", "metrics-bind-addr")
	if set(fmt.Sprintf("127.0.0.1:%d", free.Health), "health-addr", "health-probe-bind-address") && m.HealthPort != 0 {
		m.HealthPort = free.Health
	}
	if m.WebhookPort == 0 {
		return
	}
	if set(free.Webhook, "webhook-port") {
		m.WebhookPort = free.Webhook
	}
	m.CertificateFlag = takes["webhook-cert-dir"]
}
