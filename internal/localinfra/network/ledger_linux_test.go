package network

import (
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func newLedger(t *testing.T, routes ...netip.Prefix) Ledger {
	dir := t.TempDir()
	return Ledger{
		Dir:      filepath.Join(dir, "subnets"),
		LockFile: filepath.Join(dir, "lock"),
		Routes:   func() ([]netip.Prefix, error) { return routes, nil },
	}
}

// newHolder returns a cluster's directory in a site of its own.
func newHolder(t *testing.T, id string) string {
	holder := filepath.Join(t.TempDir(), id)
	require.NoError(t, os.Mkdir(holder, 0o700))
	return holder
}

func TestConcurrentClaimsNeverCollide(t *testing.T) {
	ledger := newLedger(t, prefix("10.213.1.0/24"))
	claimed := make([]string, 3)
	var group errgroup.Group
	for i := range claimed {
		holder := newHolder(t, strconv.Itoa(i))
		group.Go(func() error {
			subnet, err := ledger.Claim(t.Context(), holder, prefix("10.213.0.0/22"), Subnet{})
			claimed[i] = subnet.String()
			return err
		})
	}
	require.NoError(t, group.Wait())
	require.ElementsMatch(t, []string{"10.213.0.0/24", "10.213.2.0/24", "10.213.3.0/24"}, claimed)

	_, err := ledger.Claim(t.Context(), newHolder(t, "late"), prefix("10.213.0.0/22"), Subnet{})
	require.ErrorContains(t, err, "no free /24 in 10.213.0.0/22")
}

func TestClaimIsKeptUntilReleased(t *testing.T) {
	ledger, holder, pool := newLedger(t), newHolder(t, "a"), prefix("10.213.0.0/16")
	want := Subnet{prefix("10.99.5.0/24")}
	for _, asked := range []Subnet{want, {}} {
		subnet, err := ledger.Claim(t.Context(), holder, pool, asked)
		require.NoError(t, err)
		require.Equal(t, want, subnet)
	}

	_, err := ledger.Claim(t.Context(), newHolder(t, "b"), pool, want)
	require.ErrorContains(t, err, "belongs to the cluster in "+holder)
	_, err = ledger.Claim(t.Context(), newHolder(t, "a"), pool, Subnet{})
	require.ErrorContains(t, err, "has the same ID")

	for range 2 {
		require.NoError(t, ledger.Release(t.Context(), holder))
	}
	require.NoDirExists(t, ledger.Dir)
}

func TestAbandonedClaimIsReused(t *testing.T) {
	ledger, holder, pool := newLedger(t), newHolder(t, "a"), prefix("10.213.0.0/24")
	_, err := ledger.Claim(t.Context(), holder, pool, Subnet{})
	require.NoError(t, err)
	require.NoError(t, os.Remove(holder))
	_, err = ledger.Claim(t.Context(), newHolder(t, "b"), pool, Subnet{})
	require.NoError(t, err)
}
