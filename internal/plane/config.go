package plane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
)

// format numbers the layout of the plane's folder.
const format = 1

// Ports come from below the kernel's ephemeral range, so that an outgoing
// connection cannot take one while the plane is down.
const (
	firstPort = 20000
	portCount = 10000
	maxSANs   = 32
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Config is what a plane chose or was told once, and keeps.
type Config struct {
	Format int `json:"format"`
	// APIServer is the only address that may be other than loopback.
	APIServer netip.AddrPort `json:"apiServer"`
	// SANs are further names in the API server's certificate.
	SANs        []string `json:"sans,omitempty"`
	EtcdPort    uint16   `json:"etcdPort"`
	PeerPort    uint16   `json:"etcdPeerPort"`
	WebhookPort uint16   `json:"webhookPort"`
}

// Etcd is where etcd serves the API server.
func (c Config) Etcd() netip.AddrPort { return netip.AddrPortFrom(loopback, c.EtcdPort) }

// EtcdPeer is where etcd would meet other members, and insists on listening.
func (c Config) EtcdPeer() netip.AddrPort { return netip.AddrPortFrom(loopback, c.PeerPort) }

// Webhook is where the controllers serve admission requests.
func (c Config) Webhook() netip.AddrPort { return netip.AddrPortFrom(loopback, c.WebhookPort) }

// Server is the URL at which this host reaches the API server.
func (c Config) Server() string {
	if c.APIServer.Addr().IsUnspecified() {
		return URL(netip.AddrPortFrom(loopback, c.APIServer.Port()))
	}
	return URL(c.APIServer)
}

// URL returns an address as an HTTPS URL.
func URL(address netip.AddrPort) string { return "https://" + address.String() }

func (c Config) addresses() []netip.AddrPort {
	return []netip.AddrPort{c.APIServer, c.Etcd(), c.EtcdPeer(), c.Webhook()}
}

// Config reads the plane's configuration. A new plane gives fs.ErrNotExist.
func (h Home) Config() (Config, error) {
	var config Config
	data, err := os.ReadFile(h.configFile())
	if err != nil {
		return config, err
	}
	err = json.Unmarshal(data, &config)
	if config.Format > format {
		return config, refuse("%s was made by a newer Slipway (format %d; this one reads %d); run that version or a later one", h, config.Format, format)
	}
	if err != nil || slices.ContainsFunc(config.addresses(), func(a netip.AddrPort) bool { return a.Port() == 0 }) {
		return config, refuse("%s is damaged; correct it, or delete it to choose new ports", h.configFile())
	}
	return config, nil
}

// Exposure opens the API server beyond loopback. The zero value changes nothing.
type Exposure struct {
	// address has port 0 where only an IP address was given.
	address netip.AddrPort
	sans    []string
}

// ParseExposure checks the values of --listen and --san.
func ParseExposure(listen string, sans []string) (Exposure, error) {
	var exposure Exposure
	if listen != "" {
		address, err := netip.ParseAddrPort(listen)
		if ip, ipErr := netip.ParseAddr(listen); ipErr == nil {
			address, err = netip.AddrPortFrom(ip, 0), nil
		} else if strings.HasPrefix(listen, ":") {
			address, err = netip.ParseAddrPort("0.0.0.0" + listen)
		}
		if err != nil || address.Addr().Zone() != "" {
			return exposure, refuse("--listen %q is not an address; give an IP address of this host with or without a port, such as 0.0.0.0:6443, and put names in --san", listen)
		}
		exposure.address = address
	}
	if len(sans) > maxSANs {
		return exposure, refuse("there are %d --san names; give at most %d", len(sans), maxSANs)
	}
	for _, san := range sans {
		san = strings.ToLower(san)
		if net.ParseIP(san) == nil && len(validation.IsDNS1123Subdomain(san)) > 0 {
			return exposure, refuse("--san %q is not a DNS name or an IP address; give the name that clients will use, without a scheme or port", san)
		}
		exposure.sans = append(exposure.sans, san)
	}
	return exposure, nil
}

// Changes reports whether the exposure differs from a plane's configuration.
func (e Exposure) Changes(config Config) bool {
	next := e.applyTo(config)
	return next.APIServer != config.APIServer || !slices.Equal(next.SANs, config.SANs)
}

// applyTo lets --listen reset the names too, so that one command closes a plane again.
func (e Exposure) applyTo(config Config) Config {
	if e.address.IsValid() {
		port := e.address.Port()
		if port == 0 {
			port = config.APIServer.Port()
		}
		config.APIServer, config.SANs = netip.AddrPortFrom(e.address.Addr(), port), nil
	}
	if e.sans != nil {
		config.SANs = e.sans
	}
	return config
}

// configure loads or makes the configuration, and stores it only once its
// addresses are known to be free.
func (h Home) configure(ctx context.Context, exposure Exposure) (Config, error) {
	config, err := h.Config()
	if errors.Is(err, fs.ErrNotExist) {
		config, err = newConfig(ctx)
	}
	if err != nil {
		return config, err
	}
	config = exposure.applyTo(config)
	if port := config.APIServer.Port(); slices.Contains([]uint16{config.EtcdPort, config.PeerPort, config.WebhookPort}, port) {
		return config, refuse("the plane itself uses port %d; give --listen another", port)
	}
	if err := awaitFree(ctx, config); err != nil {
		return config, refuse("the plane cannot listen: %v; stop what uses the address, or choose another with --listen or in %s", err, h.configFile())
	}
	data, err := json.MarshalIndent(config, "", "  ")
	if err != nil {
		return config, err
	}
	return config, writeFile(h.configFile(), append(data, '\n'))
}

func newConfig(ctx context.Context) (Config, error) {
	var ports []uint16
	for _, offset := range rand.Perm(portCount) {
		port := uint16(firstPort + offset)
		if tryListen(ctx, netip.AddrPortFrom(loopback, port)) != nil {
			continue
		}
		if ports = append(ports, port); len(ports) == 4 {
			return Config{Format: format, APIServer: netip.AddrPortFrom(loopback, ports[0]), EtcdPort: ports[1], PeerPort: ports[2], WebhookPort: ports[3]}, nil
		}
	}
	return Config{}, fmt.Errorf("no free port from %d to %d on %s; is the loopback interface up?", firstPort, firstPort+portCount-1, loopback)
}

// awaitFree gives the parts of a plane that was just killed a moment to exit.
func awaitFree(ctx context.Context, config Config) error {
	var err error
	_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 3*time.Second, true, func(context.Context) (bool, error) {
		for _, address := range config.addresses() {
			if err = tryListen(ctx, address); err != nil {
				break
			}
		}
		return err == nil, nil
	})
	return err
}

func tryListen(ctx context.Context, address netip.AddrPort) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	if err != nil {
		return err
	}
	return listener.Close()
}
