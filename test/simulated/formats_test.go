package simulated

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/internal/records"
	"github.com/slipway-k8s/slipway/test/harness"
)

// keptFormat is a folder of what a released version wrote.
type keptFormat string

func TestEveryReleasedFormatOpens(t *testing.T) {
	keys, err := filepath.Glob("testdata/formats/*/backup.key")
	require.NoError(t, err)
	require.NotEmpty(t, keys)
	for _, key := range keys {
		kept := keptFormat(filepath.Dir(key))
		t.Run(filepath.Base(string(kept))+"/real", func(t *testing.T) {
			clusterOn(t, kept.open(t, "real"), "kept").await(v1.ConditionStalled, v1.ReasonPaused)
		})
		t.Run(filepath.Base(string(kept))+"/simulated", kept.keepsItsMachines)
	}
}

func (k keptFormat) keepsItsMachines(t *testing.T) {
	saved := k.records(t, "simulated")
	var machines []string
	for _, machine := range records.Where(saved, func(o *records.Object) bool { return o.Is(records.Machine) }) {
		machines = append(machines, machine.Name)
	}
	require.Len(t, machines, 2)

	c := clusterOn(t, k.open(t, "simulated"), "kept")
	c.must("scale", c.name, "--replicas", "2", "--wait")
	assert.Len(t, c.names(""), 3)
	assert.Subset(t, c.names(""), machines)
	// Its journal would take the backup's place.
	c.must("down")

	restored := harness.NewUnprivilegedPlane(t).Up(t, "--simulate")
	restored.Must(t, "restore", restored.Write(t, "kept.age", k.read(t, "simulated.age")), "-i", restored.Write(t, "key", k.read(t, "backup.key")))
	assertSameRecords(t, saved, snapshot(t, restored))
}

func (k keptFormat) read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(string(k), name))
	require.NoError(t, err)
	return string(content)
}

func (k keptFormat) records(t *testing.T, name string) []*records.Object {
	t.Helper()
	identities, err := backup.ParseIdentities([]byte(k.read(t, "backup.key")))
	require.NoError(t, err)
	set, err := backup.Unseal(strings.NewReader(k.read(t, name+".age")), identities)
	require.NoError(t, err)
	return set.Objects
}

// open starts a kept plane, and finds in it all that its backup has.
func (k keptFormat) open(t *testing.T, name string) *harness.Plane {
	t.Helper()
	p := harness.NewUnprivilegedPlane(t)
	unpack := exec.CommandContext(t.Context(), "tar", "-xzf", p.Write(t, "kept.tar.gz", k.read(t, name+".tar.gz")), "--one-top-level="+filepath.Base(string(p.Home)))
	unpack.Dir, unpack.SysProcAttr = p.Dir, p.Command().SysProcAttr
	harness.MustExec(t, unpack)
	takeFreePorts(t, filepath.Join(string(p.Home), "plane.json"))

	found := records.IndexOf(snapshot(t, p.Up(t)))
	for _, was := range k.records(t, name) {
		is := found[was.Ref()]
		require.NotNil(t, is, was.Ref())
		assert.Equal(t, was.UID, is.UID, was.Ref())
		// A kubeconfig is renewed as it ages.
		if was.Is(records.Secret, records.ManagedCluster) && !strings.HasSuffix(was.Name, "-kubeconfig") {
			assert.Equal(t, was.Fields, is.Fields, was.Ref())
		}
	}
	return p
}

// takeFreePorts edits the file as an operator would, and leaves the rest of it as it is.
func takeFreePorts(t *testing.T, file string) {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	var settings map[string]any
	require.NoError(t, json.Unmarshal(content, &settings))
	ports, err := plane.FreePorts(t.Context(), 4)
	require.NoError(t, err)
	settings["apiServer"] = fmt.Sprint("127.0.0.1:", ports[0])
	settings["etcdPort"], settings["etcdPeerPort"], settings["webhookPort"] = ports[1], ports[2], ports[3]
	content, err = json.Marshal(settings)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, content, 0o600))
}
