package cli_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
)

const token = proxmoxtest.TokenID + "=" + proxmoxtest.Secret

// withProxmox starts a fake, and moves to a folder with the files for logging in to it.
func withProxmox(t *testing.T) (server *proxmoxtest.Server, flags []string) {
	t.Helper()
	server = proxmoxtest.New(t)
	inFolder(t, map[string]string{"token": token, "ca.pem": string(server.Authority), "wrong": token + "0", "half": proxmoxtest.Secret, "two": token + "\nb@pam!c=d"})
	return server, []string{"--url", server.URL, "--from", "token", "--ca-file", "ca.pem"}
}

func TestLoginPrintsASecretWithNoManager(t *testing.T) {
	server, flags := withProxmox(t)
	var secret corev1.Secret
	printed := runWithInput(t, token, append(append([]string{"site", "login", "pve", "-o", "yaml"}, flags...), "--from", "-")...).requireDone(t)
	require.NoError(t, yaml.UnmarshalStrict([]byte(printed), &secret))
	require.Equal(t, []string{"Secret", "slipway-system", "pve"}, []string{secret.Kind, secret.Namespace, secret.Name})
	require.Equal(t, server.Credentials()["secret"], secret.Data["secret"])
}

func TestALoginThatFailsNamesItsStageAndNoSecret(t *testing.T) {
	server, flags := withProxmox(t)
	refused := func(saying string, more ...string) {
		t.Helper()
		result := run(t, append(append([]string{"site", "login", "pve", "-o", "yaml"}, flags...), more...)...)
		result.requireRefused(t, saying)
		require.NotContains(t, result.stderr, proxmoxtest.Secret)
	}
	refused("would not be sent over HTTPS", "--url", "http://127.0.0.1:1")
	refused("cannot read the file of --from", "--from", token)
	refused("there is no token ID", "--from", "half")
	refused("more than one token", "--from", "two")
	refused("holds no certificate", "--ca-file", "token")
	require.Empty(t, server.Calls())

	refused("cannot trust", "--ca-file", "")
	refused("cannot log in", "--from", "wrong")
	server.Edit(func(c *proxmoxtest.Cloud) { c.ACL = proxmoxtest.ACL{} })
	refused("lacks Sys.Audit on /\n  fix: on a Proxmox host, run: pveum role add")
	server.Close()
	refused("cannot reach")
}

// requireStarterWorks wants what "init" wrote to draw no finding, and its advice to cover both Secrets.
func requireStarterWorks(t *testing.T, initialized outcome) {
	t.Helper()
	validated := run(t, "validate", "-f", "site.yaml", "-f", "cluster.yaml")
	validated.requireDone(t)
	require.NotContains(t, validated.stderr, "warning")
	require.Regexp(t, `(?s)site login -f site.yaml .*site login -f site.yaml --workloads .*slipway apply`, initialized.stderr)
}

func TestInitWritesFilesThatPassAgainstTheCloud(t *testing.T) {
	for name, test := range map[string]struct {
		edit  func(*proxmoxtest.Cloud)
		flags []string
		holds []string
		says  string
	}{
		"shared storage": {
			func(c *proxmoxtest.Cloud) {
				c.Guests = append(c.Guests, &proxmoxtest.Guest{ID: 300, Name: "windows", Host: "pve1", Template: true})
			}, nil,
			[]string{"storage: ceph", "- pve3", "- 192.0.2.10-192.0.2.18\n", "- 192.0.2.19-192.0.2.83\n", "- 192.0.2.84-192.0.2.99\n", "- 192.0.2.2\n", "ref: ubuntu-2404-kube-v1.34.3", `version: "1.35"`}, "",
		},
		"an older version": {func(*proxmoxtest.Cloud) {}, []string{"--version", "1.34"}, []string{`version: "1.34"`}, ""},
		"two images of a version": {
			func(c *proxmoxtest.Cloud) { c.Guest(9000).Name = "Debian-13-k8s-1.35.9" }, nil, []string{"image: proxmox-debian-13-k8s-1.35.9", "os: debian"}, "",
		},
		"local storage": {
			func(c *proxmoxtest.Cloud) { c.Storages = c.Storages[1:] }, nil, []string{"storage: local-lvm", "nodes:\n    - pve1\n    storage"}, "the Site has only host pve1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, flags := withProxmox(t)
			server.Edit(test.edit)
			result := run(t, append(append([]string{"init", "proxmox", "--addresses", "192.0.2.10-192.0.2.99"}, flags...), test.flags...)...)
			require.Equal(t, "site.yaml\ncluster.yaml\n", result.requireDone(t))
			require.NotContains(t, result.stderr, "error")
			require.Contains(t, result.stderr, test.says)
			requireStarterWorks(t, result)

			site, _ := os.ReadFile("site.yaml")
			cluster, _ := os.ReadFile("cluster.yaml")
			written := string(site) + string(cluster)
			for _, text := range test.holds {
				require.Contains(t, written, text)
			}
			require.NotRegexp(t, "windows|image build|"+proxmoxtest.Secret, written)
		})
	}
}

func TestInitLeadsANewTokenToWorkingFiles(t *testing.T) {
	server, flags := withProxmox(t)
	server.Edit(func(c *proxmoxtest.Cloud) { c.ACL = proxmoxtest.ACL{} })
	result := outcome{code: -1}
	for round := 0; result.code != 0; round++ {
		require.Less(t, round, 5, result.stderr)
		result = run(t, append([]string{"init", "proxmox", "--addresses", "192.0.2.10-192.0.2.99"}, flags...)...)
		server.Edit(func(c *proxmoxtest.Cloud) { c.ACL.Run(result.stderr) })
	}
	require.Contains(t, result.stderr, "lacks VM.Clone on /vms/9001")
	require.NotContains(t, run(t, append([]string{"init", "proxmox", "--dir", "again", "--addresses", "192.0.2.10-192.0.2.99"}, flags...)...).stderr, "fix:")
}

func TestInitGuessesNoAddresses(t *testing.T) {
	_, flags := withProxmox(t)
	for _, addresses := range []string{"", "junk", "10.0.0.10-10.0.0.99"} {
		run(t, append([]string{"init", "proxmox", "--addresses", addresses}, flags...)...).requireRefused(t, "give --addresses FIRST-LAST, a range that nothing uses and no DHCP server hands out, in 192.0.2.0/24 on vmbr0")
	}
	run(t, append([]string{"init", "proxmox", "--addresses", "192.0.2.1-192.0.2.99"}, flags...)...).requireRefused(t, "with the gateway")
	run(t, append([]string{"init", "proxmox", "--addresses", "192.0.2.10-192.0.2.99", "--version", "1.30"}, flags...)...).requireRefused(t, "no image of Kubernetes 1.30")
	require.NoFileExists(t, "site.yaml")
	run(t, append([]string{"init", "local"}, flags...)...).requireRefused(t, "a local site takes no --url")
}

func TestAWorkloadsLoginNeverTakesTheManagersSecret(t *testing.T) {
	_, flags := withProxmox(t)
	run(t, append([]string{"init", "proxmox", "--addresses", "192.0.2.10-192.0.2.99"}, flags...)...).requireDone(t)
	login := func(more ...string) outcome {
		return run(t, slices.Concat([]string{"site", "login", "--workloads", "-f", "site.yaml", "-o", "yaml"}, flags, more)...)
	}
	require.Contains(t, login().requireDone(t), "name: proxmox-workloads\n  namespace: slipway-system")
	require.Contains(t, login("--secret-name", "own", "-n", "team").requireDone(t), v1.LabelAddonSecret+`: "true"`)

	written, err := os.ReadFile("site.yaml")
	require.NoError(t, err)
	for _, field := range []string{"", "workloadCredentials: proxmox"} {
		require.NoError(t, os.WriteFile("site.yaml", []byte(strings.Replace(string(written), "workloadCredentials: proxmox-workloads", field, 1)), 0o600))
		login().requireRefused(t, `give it "workloadCredentials: proxmox-workloads"`)
	}
}
