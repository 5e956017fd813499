package metrics

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/cluster-api/util/secret"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const scrapeTimeout = 10 * time.Second

var authorities = map[secret.Purpose]string{secret.ClusterCA: "ca", secret.EtcdCA: "etcd-ca", secret.FrontProxyCA: "front-proxy-ca"}

// Fleet exports the manager's clusters and Sites.
type Fleet struct {
	// Cache must hold the data of the clusters' certificate Secrets.
	Cache     client.Reader
	Catalogue func() (*versions.Catalogue, error)
	Simulated bool
}

// Start implements manager.Runnable. Only the leader is started, so no two replicas export one series.
func (f *Fleet) Start(ctx context.Context) error {
	if err := metrics.Registry.Register(f); err != nil {
		return err
	}
	<-ctx.Done()
	metrics.Registry.Unregister(f)
	return nil
}

// Describe implements prometheus.Collector.
func (*Fleet) Describe(all chan<- *prometheus.Desc) {
	for _, series := range []*prometheus.Desc{managerInfo, siteReady, clusterInfo, clusterState, clusterReason, clusterMachines, clusterCertificate, clusterEndOfLife} {
		all <- series
	}
}

// Collect implements prometheus.Collector.
func (f *Fleet) Collect(samples chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	s := scrape(samples)
	s.gauge(managerInfo, 1, buildinfo.Read().Slipway, strconv.FormatBool(f.Simulated))

	var sites v1.SiteList
	var clusters v1.ManagedClusterList
	if err := errors.Join(f.Cache.List(ctx, &sites, client.UnsafeDisableDeepCopy), f.Cache.List(ctx, &clusters, client.UnsafeDisableDeepCopy)); err != nil {
		s.fail(clusterInfo, err)
		return
	}
	for i := range sites.Items {
		s.gauge(siteReady, oneIf(meta.IsStatusConditionTrue(sites.Items[i].Status.Conditions, v1.ConditionReady)), sites.Items[i].Name)
	}
	// A mistake in the user's catalogue stalls every cluster, which must still be told.
	catalogue, err := f.Catalogue()
	if err != nil {
		catalogue = versions.Builtin()
	}
	for i := range clusters.Items {
		c := cluster{s, &clusters.Items[i]}
		c.state()
		c.machines()
		c.day(clusterCertificate, c.Status.CertificatesExpire, "control-plane")
		c.day(clusterEndOfLife, catalogue.KubernetesEndOfLife(c.Status.Version))
		if err := c.authorities(ctx, f.Cache); err != nil {
			s.fail(clusterCertificate, err)
			return
		}
	}
}

// cluster is one cluster's part of a scrape.
type cluster struct {
	scrape scrape
	*v1.ManagedCluster
}

func (c cluster) gauge(series *prometheus.Desc, value float64, labels ...string) {
	c.scrape.gauge(series, value, append([]string{c.Namespace, c.Name}, labels...)...)
}

// day gives the start of a day, if it is known.
func (c cluster) day(series *prometheus.Desc, date string, labels ...string) {
	if day, err := time.Parse(time.DateOnly, date); err == nil {
		c.gauge(series, float64(day.Unix()), labels...)
	}
}

func (c cluster) state() {
	c.gauge(clusterInfo, 1, c.Status.Site, c.Status.Version)
	// A status that is older than the spec says nothing of it.
	current := v1.ConditionReconciling
	for _, state := range []string{v1.ConditionReady, v1.ConditionStalled} {
		if c.Status.ObservedGeneration == c.Generation && meta.IsStatusConditionTrue(c.Status.Conditions, state) {
			current = state
		}
	}
	for _, state := range []string{v1.ConditionReady, v1.ConditionReconciling, v1.ConditionStalled} {
		c.gauge(clusterState, oneIf(state == current), strings.ToLower(state))
	}
	if ready := meta.FindStatusCondition(c.Status.Conditions, v1.ConditionReady); ready != nil {
		c.gauge(clusterReason, 1, ready.Reason)
	}
}

func (c cluster) machines() {
	groups := map[string]v1.MachineCounts{names.ControlPlane: c.Status.ControlPlane}
	for _, group := range c.Status.NodeGroups {
		groups[group.Name] = group.MachineCounts
	}
	for name, counts := range groups {
		c.gauge(clusterMachines, float64(counts.Desired), name, "desired")
		c.gauge(clusterMachines, float64(counts.Current), name, "current")
		c.gauge(clusterMachines, float64(counts.Ready), name, "ready")
	}
}

func (c cluster) authorities(ctx context.Context, cache client.Reader) error {
	for purpose, label := range authorities {
		var pair corev1.Secret
		err := cache.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: secret.Name(c.Name, purpose)}, &pair)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		if chain, err := certutil.ParseCertsPEM(pair.Data[secret.TLSCrtDataName]); err == nil {
			c.gauge(clusterCertificate, float64(chain[0].NotAfter.Unix()), label)
		}
	}
	return nil
}
