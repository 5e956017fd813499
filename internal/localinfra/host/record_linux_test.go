package host

import (
	"fmt"
	"net/netip"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestRegisterHandsOutEachSlotOnce(t *testing.T) {
	cluster := Location{Directory: t.TempDir(), ID: "0123456789"}
	add := func(name string) (machineRecord, error) {
		if err := os.MkdirAll(cluster.machineDir(name), 0o700); err != nil {
			return machineRecord{}, err
		}
		m := Machine{MachineRef: MachineRef{Cluster: cluster, Name: name}, Pods: netip.MustParsePrefix("10.244.0.0/22")}
		return register(t.Context(), m, nil)
	}

	slots := make([]int, 4)
	var group errgroup.Group
	for i := range slots {
		group.Go(func() error {
			record, err := add(fmt.Sprint("machine-", i))
			slots[i] = record.Slot
			return err
		})
	}
	require.NoError(t, group.Wait())
	require.ElementsMatch(t, []int{0, 1, 2, 3}, slots)

	_, err := add("fifth")
	require.ErrorIs(t, err, ErrClusterFull)

	require.NoError(t, removeRecordLast(cluster.machineRecordFile("machine-2")))
	record, err := add("fifth")
	require.NoError(t, err)
	require.Equal(t, slots[2], record.Slot)
}

func TestNamesThatCouldEscapeAreRefused(t *testing.T) {
	good := Location{Directory: t.TempDir(), ID: "0123456789"}
	for _, ref := range []MachineRef{
		{Cluster: good, Name: ""},
		{Cluster: good, Name: "../other"},
		{Cluster: good, Name: "a\nserver b"},
		{Cluster: good, Name: balancerID},
		{Cluster: Location{Directory: good.Directory}, Name: "a"},
		{Cluster: Location{Directory: "relative", ID: good.ID}, Name: "a"},
	} {
		require.Error(t, Host{}.DeleteMachine(t.Context(), ref), "%+v", ref)
	}
}
