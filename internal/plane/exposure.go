package plane

import (
	"net"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const maxSANs = 32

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
