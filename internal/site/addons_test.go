package site_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/gcfg.v1"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/test/harness"
)

// The drivers read their files with this version of gcfg.
func TestAnyPasswordSurvivesAConfigFile(t *testing.T) {
	values := []string{`CORP\svc`, `ends in \`, `\"`, `\n`, " both ends ", "a ; b # c", "x\"\n[Global]\ninsecure = true", "tab\there", "пароль 🔑", "%s $HOME {{ . }}"}
	for character := ' '; character <= '~'; character++ {
		values = append(values, string(character))
	}
	for _, value := range values {
		var config site.Config
		server := strings.NewReplacer("\n", "", "\t", "").Replace(value)
		config.Section("Server", server)
		config.Set("password", value)
		config.Set("unset", "")
		var read struct {
			Server map[string]*struct{ Password string }
		}
		require.NoError(t, gcfg.ReadStringInto(&read, string(config.Bytes())), value)
		require.Equal(t, map[string]*struct{ Password string }{server: {value}}, read.Server)
	}
}

func TestANewTypeComesAfterThoseThatHaveClasses(t *testing.T) {
	require.Equal(t, []string{"ssd", "hdd", "SSD", "nvme"}, site.InOldOrder([]string{"ssd", "gone", "hdd"}, []string{"nvme", "hdd", "", "SSD", "ssd", "nvme"}, strings.Clone))
}

func TestKubeadmRunsOnlyWithTheMachinesAddressFilledIn(t *testing.T) {
	harness.Need(t, runtime.GOOS == "linux", "the command needs GNU sed")
	for route, want := range map[string]string{
		`echo '203.0.113.1 via 192.0.2.1 dev eth0 src 192.0.2.21 uid 0 \    cache'`: "node-ip: 192.0.2.21",
		`echo 'Network is unreachable' >&2; return 2`:                               "",
	} {
		file := filepath.Join(t.TempDir(), "kubeadm.yaml")
		require.NoError(t, os.WriteFile(file, []byte("node-ip: "+site.NodeAddressMark), 0o600))
		script := "ip() { " + route + "; }\n" + site.FillInNodeAddress(file) + "\ncat " + file
		require.Equal(t, want, harness.Exec(t, exec.CommandContext(t.Context(), "sh", "-c", script)).Stdout)
	}
}
