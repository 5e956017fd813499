package pki

import (
	"crypto/x509"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	start  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	server = Subject{Name: "server", Hosts: []string{"127.0.0.1", "example.org"}, Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
)

func newAuthority(t *testing.T) (Pair, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ca.pem")
	authority, err := EnsureAuthority(path, "ca", start)
	require.NoError(t, err)
	return authority, path
}

func verify(leaf, authority Pair, host string, now time.Time) error {
	roots := x509.NewCertPool()
	roots.AddCert(authority.Certificate)
	_, err := leaf.Certificate.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: now})
	return err
}

func TestALeafIsKeptUntilThereIsAReason(t *testing.T) {
	authority, _ := newAuthority(t)
	other, _ := newAuthority(t)
	moved := server
	moved.Hosts = []string{"127.0.0.1", "example.net"}

	for name, test := range map[string]struct {
		subject   Subject
		authority Pair
		now       time.Time
		skew      time.Duration
		damage    bool
		renewed   bool
	}{
		"young":                   {subject: server, authority: authority, now: start.AddDate(0, 7, 0)},
		"in its last third":       {subject: server, authority: authority, now: start.AddDate(0, 9, 0), renewed: true},
		"expired":                 {subject: server, authority: authority, now: start.AddDate(2, 0, 0), renewed: true},
		"issued by a wrong clock": {subject: server, authority: authority, now: start, skew: 48 * time.Hour, renewed: true},
		"for other hosts":         {subject: moved, authority: authority, now: start, renewed: true},
		"from another authority":  {subject: server, authority: other, now: start, renewed: true},
		"damaged":                 {subject: server, authority: authority, now: start, damage: true, renewed: true},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "leaf.pem")
			first, err := EnsureLeaf(path, server, authority, start.Add(test.skew))
			require.NoError(t, err)
			if test.damage {
				require.NoError(t, os.Truncate(path, 100))
			}

			second, err := EnsureLeaf(path, test.subject, test.authority, test.now)
			require.NoError(t, err)
			assert.Equal(t, test.renewed, second.Issued)
			assert.Equal(t, test.renewed, !first.Certificate.Equal(second.Certificate))
			require.NoError(t, verify(second, test.authority, test.subject.Hosts[1], test.now))

			stored, err := Load(path)
			require.NoError(t, err)
			assert.True(t, stored.Certificate.Equal(second.Certificate))
		})
	}
}

func TestRenewingAnAuthorityLocksNobodyOut(t *testing.T) {
	old, path := newAuthority(t)
	now := start.AddDate(7, 0, 0)
	oldLeaf, err := EnsureLeaf(filepath.Join(t.TempDir(), "leaf.pem"), server, old, now)
	require.NoError(t, err)

	renewed, err := EnsureAuthority(path, "ca", now)
	require.NoError(t, err)
	assert.True(t, renewed.Certificate.NotAfter.After(start.AddDate(16, 0, 0)))
	newLeaf, err := EnsureLeaf(filepath.Join(t.TempDir(), "leaf.pem"), server, renewed, now)
	require.NoError(t, err)

	require.NoError(t, verify(oldLeaf, renewed, "example.org", now))
	require.NoError(t, verify(newLeaf, old, "example.org", now), "a kubeconfig copied before the renewal still trusts the server")
}

func TestADamagedAuthorityIsNotReplaced(t *testing.T) {
	_, path := newAuthority(t)
	require.NoError(t, os.WriteFile(path, []byte("damaged"), 0o600))
	_, err := EnsureAuthority(path, "ca", start)
	require.ErrorContains(t, err, "restore the file")
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "damaged", string(content))
}
