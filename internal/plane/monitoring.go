package plane

import (
	"cmp"
	"crypto/rand"
	"net/netip"
	"strings"

	"github.com/slipway-k8s/slipway/internal/logs"
)

// Files under Home.PKI, once the plane serves metrics.
const (
	MetricsCertificate = "metrics.pem"
	MetricsToken       = "metrics-token"
)

// Monitoring says how a plane is watched. The zero value changes nothing.
type Monitoring struct {
	// metrics is nil to change nothing, and the zero address to serve none.
	metrics   *netip.AddrPort
	logFormat logs.Format
}

// ParseMonitoring checks the values of --metrics and --log-format.
func ParseMonitoring(metrics string, logFormat logs.Format) (Monitoring, error) {
	m := Monitoring{logFormat: logFormat}
	switch metrics {
	case "":
	case "off":
		m.metrics = &netip.AddrPort{}
	default:
		address, err := netip.ParseAddrPort(metrics)
		if err != nil {
			address, err = netip.ParseAddrPort(loopback.String() + ":" + strings.TrimPrefix(metrics, ":"))
		}
		if err != nil || address.Port() == 0 || address.Addr().Zone() != "" {
			return m, refuse("--metrics %q is not an address; give a port for this host alone, an IP address and port such as 0.0.0.0:9443, or off", metrics)
		}
		m.metrics = &address
	}
	return m, nil
}

// Changes reports whether it differs from a plane's configuration.
func (m Monitoring) Changes(config Config) bool {
	next := m.applyTo(config)
	return next.Metrics != config.Metrics || cmp.Or(next.LogFormat, logs.Text) != cmp.Or(config.LogFormat, logs.Text)
}

func (m Monitoring) applyTo(config Config) Config {
	if m.metrics != nil {
		config.Metrics = *m.metrics
	}
	config.LogFormat = cmp.Or(m.logFormat, config.LogFormat)
	return config
}

// MetricsURL is where this host reaches the metrics, or "" if none are served.
func (c Config) MetricsURL() string {
	if !c.Metrics.IsValid() {
		return ""
	}
	return reachable(c.Metrics) + "/metrics"
}

// ensureMetricsToken makes one that does not expire, so that a Prometheus elsewhere needs its copy only once.
func (h Home) ensureMetricsToken(config Config) error {
	if !config.Metrics.IsValid() || exists(h.PKI(MetricsToken)) {
		return nil
	}
	return writeFile(h.PKI(MetricsToken), []byte(rand.Text()+"\n"))
}
