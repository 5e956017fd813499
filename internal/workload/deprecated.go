package workload

import (
	"bufio"
	"context"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

const (
	deprecatedMetric = "apiserver_requested_deprecated_apis{"
	maxMetricsBytes  = 64 << 20
)

var metricLabel = regexp.MustCompile(`(\w+)="([-\w./]*)"`)

// DeprecatedAPI is a resource that has been asked for, and has a planned end.
type DeprecatedAPI struct {
	// Name is such as "flowcontrol.apiserver.k8s.io/v1beta3 flowschemas".
	Name string
	// RemovedIn is a Kubernetes minor.
	RemovedIn string
}

// DeprecatedAPIs lists those that the answering API server has served since it started.
func DeprecatedAPIs(ctx context.Context, config *rest.Config) ([]DeprecatedAPI, error) {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	metrics, err := server.RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer metrics.Close()

	// The other metrics are megabytes, and are not worth parsing.
	var apis []DeprecatedAPI
	lines := bufio.NewScanner(io.LimitReader(metrics, maxMetricsBytes))
	for len(apis) < maxReported && lines.Scan() {
		if !strings.HasPrefix(lines.Text(), deprecatedMetric) {
			continue
		}
		labels := map[string]string{}
		for _, pair := range metricLabel.FindAllStringSubmatch(lines.Text(), -1) {
			labels[pair[1]] = pair[2]
		}
		api := DeprecatedAPI{Name: path.Join(labels["group"], labels["version"]) + " " + labels["resource"], RemovedIn: labels["removed_release"]}
		if api.RemovedIn != "" && !slices.Contains(apis, api) {
			apis = append(apis, api)
		}
	}
	return apis, lines.Err()
}
