package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/slipway-k8s/slipway/internal/plane"
)

// Plane exports what the embedded plane's supervisor says.
type Plane func() (plane.Status, error)

// Describe implements prometheus.Collector.
func (Plane) Describe(all chan<- *prometheus.Desc) {
	all <- planeReady
	all <- planeCertificate
	all <- planeRestarts
}

// Collect implements prometheus.Collector.
func (p Plane) Collect(samples chan<- prometheus.Metric) {
	s := scrape(samples)
	status, err := p()
	if err != nil {
		s.fail(planeCertificate, err)
		return
	}
	s.gauge(planeReady, oneIf(status.Ready))
	if !status.CertificatesExpire.IsZero() {
		s.gauge(planeCertificate, float64(status.CertificatesExpire.Unix()))
	}
	for _, manager := range status.Managers {
		status.Parts = append(status.Parts, manager.Status)
	}
	for _, part := range status.Parts {
		s <- prometheus.MustNewConstMetric(planeRestarts, prometheus.CounterValue, float64(part.Restarts), part.Name)
	}
}
