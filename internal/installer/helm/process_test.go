package helm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-k8s/slipway/internal/installer"
)

func failureOf(t *testing.T, err error) *installer.Failure {
	t.Helper()
	failure, ok := errors.AsType[*installer.Failure](err)
	require.True(t, ok, "the error is %v", err)
	return failure
}

func TestATemplateSeesNothingOfTheManagers(t *testing.T) {
	t.Parallel()
	api, folder := newServer(t, false, ""), t.TempDir()
	kubeconfig := filepath.Join(folder, "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"plane": {Server: api.URL}}, Contexts: map[string]*clientcmdapi.Context{"plane": {Cluster: "plane"}}, CurrentContext: "plane",
	}, kubeconfig))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "key"), []byte("private"), 0o600))
	helm := processes("KUBECONFIG="+kubeconfig, "TOKEN=private")
	for probe, want := range map[string]string{
		`env "TOKEN"`:                             `function "env" not defined`,
		`expandenv "$TOKEN"`:                      `function "expandenv" not defined`,
		`getHostByName "localhost"`:               "saw []",
		`len (lookup "v1" "Secret" "" "")`:        "saw [0]",
		`.Files.Get "` + folder + `/key"`:         "saw []",
		`.Files.Get "../../..` + folder + `/key"`: "saw []",
		`len (.Files.Glob "` + folder + `/*")`:    "saw [0]",
	} {
		result, err := helm.Do(t.Context(), chartJob(t, files{"templates/all.yaml": `{{ fail (printf "saw [%v]" (` + probe + `)) }}`}))
		require.Contains(t, fmt.Sprint(result.Doubts, err), want)
	}
	require.Zero(t, api.connections.Load())
}

func TestATemplateThatNeverEndsIsStopped(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := processes().Do(ctx, chartJob(t, files{"templates/all.yaml": `{{ $n := until 99999 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ end }}{{ end }}{{ end }}`}))
	require.Contains(t, failureOf(t, err).What, "took too long")
}

func TestATemplateHasOnlySoMuchMemory(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has the limit")
	}
	_, err := processes().Do(t.Context(), chartJob(t, files{"templates/all.yaml": `{{ $all := repeat 3000000000 "x" }}`}))
	require.Contains(t, failureOf(t, err).What, "more memory than it may have")
}

func TestAChartIsFetchedOnceForAllWhoMayHaveIt(t *testing.T) {
	t.Parallel()
	s, helm := newServer(t, true, "ann:open-sesame"), processes()
	s.publish("", smallChart(t))
	allowed := s.job(s.URL)
	allowed.Username, allowed.Password = "ann", "open-sesame"
	_, err := helm.Do(t.Context(), allowed)
	require.NoError(t, err)

	before, another := s.connections.Load(), allowed
	another.Addon.Cluster, another.Addon.Values = "another", raw(t, "size: 2")
	_, err = helm.Do(t.Context(), another)
	require.NoError(t, err)
	require.Equal(t, before, s.connections.Load())

	withoutLogin, atAnotherSite := allowed, allowed
	withoutLogin.Password, atAnotherSite.Reach.Allowed = "guessed", nil
	for _, job := range []installer.Job{withoutLogin, atAnotherSite} {
		_, err = helm.Do(t.Context(), job)
		require.Equal(t, "repository", failureOf(t, err).Field)
	}
}

func TestWhatIsNoChartIsFetchedAgain(t *testing.T) {
	t.Parallel()
	s, helm, answers := newServer(t, true, ""), processes(), make(chan []byte, 2)
	answers <- []byte("down for maintenance")
	answers <- smallChart(t)
	s.index("", "shop.tgz", "")
	s.HandleFunc("/shop.tgz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(<-answers) })
	_, err := helm.Do(t.Context(), s.job(s.URL))
	require.ErrorContains(t, err, "not a chart")
	_, err = helm.Do(t.Context(), s.job(s.URL))
	require.NoError(t, err)
}
