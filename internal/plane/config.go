package plane

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"

	"github.com/slipway-k8s/slipway/internal/logs"
)

// Formats number the layout of the plane's folder. A simulated plane has its
// own, so that a Slipway without a simulator cannot make its machines real.
const (
	realFormat      = 1
	simulatedFormat = 2
	newestFormat    = simulatedFormat
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Config is what a plane chose or was told once, and keeps.
type Config struct {
	Format int `json:"format"`
	// Simulated is set when the plane is made, and never changes.
	Simulated bool `json:"simulated,omitempty"`
	// Initialized is set once the plane has served, and so may hold state.
	Initialized bool `json:"initialized"`
	// APIServer and Metrics are the only addresses that may be other than loopback.
	APIServer netip.AddrPort `json:"apiServer"`
	// SANs are further names in the API server's certificate.
	SANs        []string `json:"sans,omitempty"`
	EtcdPort    uint16   `json:"etcdPort"`
	PeerPort    uint16   `json:"etcdPeerPort"`
	WebhookPort uint16   `json:"webhookPort"`
	// Metrics is the zero address unless they are served.
	Metrics   netip.AddrPort `json:"metrics,omitzero"`
	LogFormat logs.Format    `json:"logFormat,omitempty"`
}

// Etcd is where etcd serves the API server.
func (c Config) Etcd() netip.AddrPort { return netip.AddrPortFrom(loopback, c.EtcdPort) }

// EtcdPeer is where etcd would meet other members, and insists on listening.
func (c Config) EtcdPeer() netip.AddrPort { return netip.AddrPortFrom(loopback, c.PeerPort) }

// Webhook is where the controllers serve admission requests.
func (c Config) Webhook() netip.AddrPort { return netip.AddrPortFrom(loopback, c.WebhookPort) }

// Server is the URL at which this host reaches the API server.
func (c Config) Server() string { return reachable(c.APIServer) }

func reachable(address netip.AddrPort) string {
	if address.Addr().IsUnspecified() {
		return URL(netip.AddrPortFrom(loopback, address.Port()))
	}
	return URL(address)
}

// URL returns an address as an HTTPS URL.
func URL(address netip.AddrPort) string { return "https://" + address.String() }

func (c Config) addresses() []netip.AddrPort {
	addresses := []netip.AddrPort{c.APIServer, c.Etcd(), c.EtcdPeer(), c.Webhook()}
	if c.Metrics.IsValid() {
		return append(addresses, c.Metrics)
	}
	return addresses
}

// Config reads the plane's configuration. A new plane gives fs.ErrNotExist.
func (h Home) Config() (Config, error) {
	var config Config
	data, err := os.ReadFile(h.configFile())
	if err != nil {
		return config, err
	}
	err = json.Unmarshal(data, &config)
	if config.Format > newestFormat {
		return config, refuse("%s was made by a newer Slipway (format %d; this one reads %d); run that version or a later one", h, config.Format, newestFormat)
	}
	if err != nil || config.Simulated != (config.Format == simulatedFormat) || slices.ContainsFunc(config.addresses(), func(a netip.AddrPort) bool { return a.Port() == 0 }) {
		return config, refuse("%s is damaged; correct it, or delete it to choose new ports", h.configFile())
	}
	return config, nil
}

// configure loads or makes the configuration, and stores it only once its
// addresses are known to be free.
func (h Home) configure(ctx context.Context, options Options) (Config, error) {
	config, err := h.Config()
	if errors.Is(err, fs.ErrNotExist) {
		config, err = newConfig(ctx)
		// A plane that has only lost this file stays what it was.
		if exists(h.SimulatorData()) || options.Simulate && !h.hasDatabase() {
			config.Format, config.Simulated = simulatedFormat, true
		}
	}
	if err != nil {
		return config, err
	}
	if err := h.CheckSimulate(config, options.Simulate); err != nil {
		return config, err
	}
	if err := h.checkWhole(config); err != nil {
		return config, err
	}
	config = options.Monitoring.applyTo(options.Exposure.applyTo(config))
	if port := config.APIServer.Port(); slices.Contains([]uint16{config.EtcdPort, config.PeerPort, config.WebhookPort}, port) {
		return config, refuse("the plane itself uses port %d; give --listen another", port)
	}
	if port := config.Metrics.Port(); slices.Contains([]uint16{config.APIServer.Port(), config.EtcdPort, config.PeerPort, config.WebhookPort}, port) {
		return config, refuse("the plane itself uses port %d; give --metrics another", port)
	}
	if err := awaitFree(ctx, config); err != nil {
		return config, refuse("the plane cannot listen: %v; stop what uses the address, or choose another with --listen, --metrics or in %s", err, h.configFile())
	}
	return config, h.store(config)
}

// CheckSimulate refuses to simulate a real plane, whose machines would be abandoned.
func (h Home) CheckSimulate(config Config, simulate bool) error {
	if simulate && !config.Simulated {
		return refuse("the plane in %s is real, and stays so; set %s to another folder for a simulated one", h, HomeVariable)
	}
	return nil
}

func (h Home) store(config Config) error {
	data, err := json.MarshalIndent(config, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(h.configFile(), append(data, '\n'))
}

// checkWhole keeps a plane that has lost half its state from starting as if it were new.
func (h Home) checkWhole(config Config) error {
	hasData := h.hasDatabase()
	switch {
	case config.Initialized && !hasData:
		return refuse("the database in %s is gone, and every cluster would be forgotten; restore it, or delete %s to start afresh", h.EtcdData(), h)
	case hasData && !exists(h.PKI(EncryptionConfig)):
		return refuse("%s is missing, and the Secrets in %s cannot be read without it; restore it from a copy", h.PKI(EncryptionConfig), h.EtcdData())
	case config.Initialized && config.Simulated && !exists(h.SimulatorData()):
		return refuse("%s is gone, and every simulated machine with it; restore it, or delete %s to start afresh", h.SimulatorData(), h)
	}
	return nil
}

func (h Home) hasDatabase() bool { return exists(filepath.Join(h.EtcdData(), "member")) }
