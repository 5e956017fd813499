package harness

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/custody"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/records"
)

// BackupKey is the key file that NewBackupKey writes in a plane's working directory.
const BackupKey = "backup.key"

// Held is an item of "restore status -o json".
type Held struct {
	Name string
	v1.Hold
}

// NewBackupKey returns the public key.
func (p *Plane) NewBackupKey(t testing.TB) string {
	t.Helper()
	return strings.TrimSpace(p.Must(t, "backup", "keygen", BackupKey).Stdout)
}

// Holds is what "restore status" says.
func (p *Plane) Holds(t testing.TB) []Held {
	t.Helper()
	return Decode[[]Held](t, p.Must(t, "restore", "status", "-o", "json"))
}

// AwaitJournal waits until the journal of a cluster in the default namespace has its machines and its revision as they are.
func (p *Plane) AwaitJournal(t testing.TB, name string) {
	t.Helper()
	admin, inside, key := p.Client(t), p.Workload(t, name), client.ObjectKey{Namespace: "default", Name: name}
	Eventually(t, func(c *assert.CollectT) {
		var revision v1.ClusterRevision
		var secret corev1.Secret
		var machines clusterv1.MachineList
		require.NoError(c, admin.Get(t.Context(), key, &revision))
		require.NoError(c, admin.Get(t.Context(), client.ObjectKey{Namespace: key.Namespace, Name: names.JournalKey(revision.Spec.ID)}, &secret))
		require.NoError(c, admin.List(t.Context(), &machines, client.MatchingLabels{clusterv1.ClusterNameLabel: name}))
		journal, err := custody.Journal{Cluster: inside, Key: secret.Data[custody.KeyField]}.Since(t.Context(), v1.Moment{Manager: "nobody"})
		require.NoError(c, err)
		require.NotNil(c, journal)

		recorded, err := records.As[v1.ClusterRevision](records.Find(journal.Objects, records.Revision))
		require.NoError(c, err)
		require.Equal(c, revision.Spec, recorded.Spec)
		journaled := records.Where(journal.Objects, func(o *records.Object) bool { return o.Is(records.Machine) })
		require.Len(c, journaled, len(machines.Items))
		for i, object := range journaled {
			machine, err := records.As[clusterv1.Machine](object)
			require.NoError(c, err)
			assert.Equal(c, machines.Items[i].Spec, machine.Spec)
		}
	})
}
