package simulated

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/plane"
	"github.com/slipway-k8s/slipway/test/harness"
)

// TestMonitoring runs its cases in turn, on one cluster.
func TestMonitoring(t *testing.T) {
	ports, err := plane.FreePorts(t.Context(), 1)
	require.NoError(t, err)
	p := harness.NewSimulatedPlane(t, "--metrics", fmt.Sprint(ports[0]), "--log-format", "json")
	secretive(t, p)
	run := func(title string, test func(cluster)) {
		t.Run(title, func(t *testing.T) { test(clusterOn(t, p, "watched")) })
	}
	run("metrics follow a cluster, for those with the token", metricsFollow)
	run("a real Prometheus raises an alert", prometheusAlerts)
	run("every line of every log is JSON", logsAreJSON)
	run("a support bundle has no secret", bundleHasNoSecret)
}

func (c cluster) read(path ...string) string {
	c.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(c, err)
	return string(data)
}

func fetch(c cluster, t require.TestingT, with *http.Client, address string) (status int, body string) {
	request, err := http.NewRequestWithContext(c.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	response, err := with.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(data)
}

func metricsFollow(c cluster) {
	address := c.plane.Status(c).Metrics
	scrape := func(t require.TestingT, token string) (int, string) {
		scraper, err := rest.HTTPClientFor(&rest.Config{BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAFile: c.plane.Home.PKI(plane.APIAuthority)}})
		require.NoError(t, err)
		return fetch(c, t, scraper, address)
	}
	for _, token := range []string{"", "wrong"} {
		status, _ := scrape(c, token)
		assert.Equal(c, http.StatusUnauthorized, status)
	}
	const watched = `cluster_name="watched",cluster_namespace="default"`
	await := func(samples ...string) (body string) {
		harness.Eventually(c, func(t *assert.CollectT) {
			_, body = scrape(t, strings.TrimSpace(c.read(c.plane.Home.PKI(plane.MetricsToken))))
			for _, sample := range samples {
				assert.Contains(t, body, "\n"+sample)
			}
		})
		return body
	}
	body := await(`slipway_cluster_state{`+watched+`,state="ready"} 1`, `slipway_cluster_machines{`+watched+`,group="control-plane",state="ready"} 1`,
		`slipway_cluster_certificate_expiry_timestamp_seconds{certificate="ca",`, `slipway_cluster_certificate_expiry_timestamp_seconds{certificate="control-plane",`,
		`slipway_cluster_end_of_life_timestamp_seconds{`, `slipway_site_ready{site="local"} 1`, "slipway_plane_ready 1", "controller_runtime_reconcile_total")

	// The backups' series exist only with a schedule.
	for _, series := range regexp.MustCompile(`slipway_[a-z_]+`).FindAllString(c.read(harness.Root(), "packaging", "prometheus", "slipway.rules.yaml"), -1) {
		assert.True(c, strings.HasPrefix(series, "slipway_backup_") || strings.Contains(body, "\n"+series), "a rule reads %s, which is not exported", series)
	}
	manual := c.read(harness.Root(), "docs", "monitoring.md")
	for _, series := range regexp.MustCompile(`# TYPE (slipway_\w+)`).FindAllStringSubmatch(body, -1) {
		assert.Contains(c, manual, "`"+series[1]+"`")
	}

	c.must("pause", c.name)
	await(`slipway_cluster_state{`+watched+`,state="ready"} 0`, `slipway_cluster_state{`+watched+`,state="stalled"} 1`, `slipway_cluster_reason{`+watched+`,reason="Paused"} 1`)
	c.must("resume", c.name, "--yes")
	c.refused(`run "slipway down" first`, "up", "--detach", "--metrics", "off")
}

// prometheusAlerts runs the files that are shipped, with another address and shorter intervals.
func prometheusAlerts(c cluster) {
	harness.Long(c.T)
	shipped, folder := filepath.Join(harness.Root(), "packaging", "prometheus"), c.TempDir()
	target, err := url.Parse(c.plane.Status(c).Metrics)
	require.NoError(c, err)
	for name, content := range map[string]string{
		"prometheus.yaml":    strings.NewReplacer("127.0.0.1:9443", target.Host, "30s", "1s").Replace(c.read(shipped, "prometheus.yaml")),
		"slipway.rules.yaml": c.read(shipped, "slipway.rules.yaml"),
		plane.APIAuthority:   c.read(c.plane.Home.PKI(plane.APIAuthority)),
		plane.MetricsToken:   c.read(c.plane.Home.PKI(plane.MetricsToken)),
	} {
		require.NoError(c, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	ports, err := plane.FreePorts(c.Context(), 1)
	require.NoError(c, err)
	address := fmt.Sprint("127.0.0.1:", ports[0])
	server := exec.CommandContext(c.Context(), harness.Prometheus(c, "prometheus"), "--web.listen-address", address,
		"--config.file", filepath.Join(folder, "prometheus.yaml"), "--storage.tsdb.path", filepath.Join(folder, "data"))
	require.NoError(c, server.Start())
	c.Cleanup(func() { _ = server.Wait() })

	c.patch(`{"spec": {"image": "absent"}}`)
	harness.Eventually(c, func(t *assert.CollectT) {
		_, alerts := fetch(c, t, http.DefaultClient, "http://"+address+"/api/v1/alerts")
		assert.Contains(t, alerts, "Cluster default/watched is stalled.")
		assert.Equal(t, 1, strings.Count(alerts, `"alertname"`), alerts)
	})
	c.patch(`{"spec": {"image": null}}`)
	c.await(v1.ConditionReady, v1.ReasonReady)
}

func logsAreJSON(c cluster) {
	for _, part := range []string{"plane", plane.PartEtcd, plane.PartAPIServer, plane.PartControllers} {
		log := c.read(c.plane.Home.Log(part))
		require.Contains(c, log, "\n", part)
		for line := range strings.Lines(log[:strings.LastIndexByte(log, '\n')]) {
			var record struct{ Msg *string }
			require.NoError(c, json.Unmarshal([]byte(line), &record), "%s: %s", part, line)
			require.NotNil(c, record.Msg, "%s: %s", part, line)
		}
	}
}
