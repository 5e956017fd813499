package plane

import (
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindHome(t *testing.T) {
	here, err := os.Getwd()
	require.NoError(t, err)
	for want, env := range map[string]map[string]string{
		"/plane":                       {HomeVariable: "/plane/", "XDG_STATE_HOME": "/state", "HOME": "/home/a"},
		filepath.Join(here, "plane"):   {HomeVariable: "plane"},
		"/state/slipway":               {"XDG_STATE_HOME": "/state", "HOME": "/home/a"},
		"/home/a/.local/state/slipway": {"HOME": "/home/a"},
		"/home/b/.local/state/slipway": {"XDG_STATE_HOME": "relative", "HOME": "/home/b"},
	} {
		home, err := FindHome(func(name string) string { return env[name] })
		require.NoError(t, err)
		assert.Equal(t, Home(want), home)
	}
	_, err = FindHome(func(string) string { return "" })
	assert.ErrorContains(t, err, HomeVariable)
}

func TestExposure(t *testing.T) {
	stored := Config{APIServer: netip.MustParseAddrPort("192.0.2.1:20000"), SANs: []string{"old.example.org"}}
	for _, test := range []struct {
		listen         string
		sans           []string
		address, where string
		wantSANs       []string
	}{
		{"", nil, "192.0.2.1:20000", "https://192.0.2.1:20000", stored.SANs},
		{"", []string{"New.Example.org"}, "192.0.2.1:20000", "https://192.0.2.1:20000", []string{"new.example.org"}},
		{"127.0.0.1", nil, "127.0.0.1:20000", "https://127.0.0.1:20000", nil},
		{":6443", []string{"192.0.2.9"}, "0.0.0.0:6443", "https://127.0.0.1:6443", []string{"192.0.2.9"}},
		{"[2001:db8::1]:6443", nil, "[2001:db8::1]:6443", "https://[2001:db8::1]:6443", nil},
	} {
		exposure, err := ParseExposure(test.listen, test.sans)
		require.NoError(t, err)
		config := exposure.applyTo(stored)
		assert.Equal(t, test.address, config.APIServer.String())
		assert.Equal(t, test.where, config.Server())
		assert.Equal(t, test.wantSANs, config.SANs)
		assert.Equal(t, test.listen != "" || test.sans != nil, exposure.Changes(stored))
		assert.False(t, exposure.Changes(config))
	}
	for _, listen := range []string{"6443", "host:6443", "192.0.2.1:70000", "https://192.0.2.1", "fe80::1%eth0"} {
		_, err := ParseExposure(listen, nil)
		assert.ErrorAs(t, err, new(*RefusalError), listen)
	}
}

func TestCreateRefusesASharedFolder(t *testing.T) {
	shared := t.TempDir()
	require.NoError(t, os.Chmod(shared, 0o777|os.ModeSticky))
	require.ErrorContains(t, Home(shared).Create(), "shared between users")
	info, err := os.Stat(shared)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o777), info.Mode().Perm())
}

func TestCreateRefusesToOverwriteAKubeconfig(t *testing.T) {
	home := Home(t.TempDir())
	require.NoError(t, os.WriteFile(home.Kubeconfig(), []byte("someone else's"), 0o600))
	require.ErrorContains(t, home.Create(), "would be overwritten")
	assert.NoDirExists(t, home.PKI(""))
}

func TestAPlaneIsSimulatedOrRealForLife(t *testing.T) {
	for simulated, format := range map[bool]int{false: 1, true: 2} {
		home := Home(t.TempDir())
		_, err := home.configure(t.Context(), Options{Simulate: simulated})
		require.NoError(t, err)
		config, err := home.configure(t.Context(), Options{})
		require.NoError(t, err)
		assert.Equal(t, simulated, config.Simulated)
		assert.Equal(t, format, config.Format)

		// Deleting plane.json is the cure for a damaged one.
		require.NoError(t, os.Remove(home.configFile()))
		require.NoError(t, os.MkdirAll(filepath.Join(home.EtcdData(), "member"), 0o700))
		require.NoError(t, os.MkdirAll(home.PKI(EncryptionConfig), 0o700))
		if simulated {
			require.NoError(t, os.WriteFile(home.SimulatorData(), nil, 0o600))
		} else {
			_, err = home.configure(t.Context(), Options{Simulate: true})
			require.ErrorContains(t, err, "is real")
		}
		config, err = home.configure(t.Context(), Options{})
		require.NoError(t, err)
		assert.Equal(t, simulated, config.Simulated)
	}
}
