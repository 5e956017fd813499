package apiproxy

import (
	"bytes"
	"crypto/sha256"
	"net/netip"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// roll is what the manager knows of the agents. It goes by when it saw a Lease change, so no two clocks need agree.
type roll map[string]sighting

type sighting struct {
	version string
	at      time.Time
	address netip.AddrPort
	serves  sets.Set[string]
}

func (r roll) after(leases []coordinationv1.Lease, now time.Time) roll {
	next := roll{}
	for _, lease := range leases {
		seen, known := r[lease.Name]
		if seen.version != lease.ResourceVersion {
			seen = sighting{version: lease.ResourceVersion, at: now, serves: sets.New(strings.Split(lease.Annotations[annotationServes], ",")...)}
			seen.address, _ = netip.ParseAddrPort(lease.Annotations[annotationAddress])
			// One that is new to this manager may have died long ago, and counts from its next renewal.
			if !known {
				seen.at = time.Time{}
			}
		}
		next[lease.Name] = seen
	}
	return next
}

// choose returns the URL of an agent for a cluster, or "". It keeps the present one while that serves.
func (r roll) choose(cluster, present string, now time.Time) string {
	var serving []string
	for _, seen := range r {
		if now.Sub(seen.at) < staleAfter && seen.address.IsValid() && seen.serves.Has(cluster) {
			serving = append(serving, "https://"+seen.address.String())
		}
	}
	if slices.Contains(serving, present) {
		return present
	} else if serving == nil {
		return ""
	}
	// Each cluster has an order of its own, which spreads them over the agents.
	return slices.MinFunc(serving, func(a, b string) int {
		x, y := sha256.Sum256([]byte(cluster+a)), sha256.Sum256([]byte(cluster+b))
		return bytes.Compare(x[:], y[:])
	})
}
