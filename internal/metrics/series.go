// Package metrics exports what the manager knows, for Prometheus. Every figure
// is read from the cache at the scrape, so none outlives its object.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
)

// These are not "namespace" and "cluster", which Prometheus commonly gives to the manager itself.
const (
	namespaceLabel = "cluster_namespace"
	nameLabel      = "cluster_name"
)

var (
	managerInfo = prometheus.NewDesc("slipway_manager_info", "1 on the manager that runs the controllers.", []string{"version", "simulated"}, nil)
	siteReady   = prometheus.NewDesc("slipway_site_ready", "1 if the Site passed its last check.", []string{"site"}, nil)

	clusterInfo        = ofCluster("slipway_cluster_info", "1, with the cluster's Site and Kubernetes version.", "site", "version")
	clusterState       = ofCluster("slipway_cluster_state", "1 for the one of ready, reconciling and stalled that holds.", "state")
	clusterReason      = ofCluster("slipway_cluster_reason", "1, with the reason for the cluster's state.", "reason")
	clusterMachines    = ofCluster("slipway_cluster_machines", "A group's desired, current and ready machines.", "group", "state")
	clusterCertificate = ofCluster("slipway_cluster_certificate_expiry_timestamp_seconds", "When a cluster's certificate expires.", "certificate")
	clusterEndOfLife   = ofCluster("slipway_cluster_end_of_life_timestamp_seconds", "When the cluster's Kubernetes minor gets no more fixes.")

	planeReady       = prometheus.NewDesc("slipway_plane_ready", "1 while every part of the embedded plane is healthy.", nil, nil)
	planeCertificate = prometheus.NewDesc("slipway_plane_certificate_expiry_timestamp_seconds", "When the first of the plane's own certificates expires.", nil, nil)
	planeRestarts    = prometheus.NewDesc("slipway_plane_restarts_total", "How often a part or an upstream manager has been restarted.", []string{"part"}, nil)
)

func ofCluster(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{namespaceLabel, nameLabel}, labels...), nil)
}

// scrape takes one scrape's samples.
type scrape chan<- prometheus.Metric

func (s scrape) gauge(series *prometheus.Desc, value float64, labels ...string) {
	s <- prometheus.MustNewConstMetric(series, prometheus.GaugeValue, value, labels...)
}

// fail fails the whole scrape. To leave a series out would end its alert.
func (s scrape) fail(series *prometheus.Desc, err error) {
	s <- prometheus.NewInvalidMetric(series, err)
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
