package local_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
	"github.com/slipway-k8s/slipway/internal/site/local"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
)

var provider local.Provider

func TestConformance(t *testing.T) {
	sitetest.Run(t, provider,
		&v1.Site{ObjectMeta: metav1.ObjectMeta{Name: "here"}, Spec: v1.SiteSpec{Local: &v1.LocalSite{Directory: "/srv/slipway/", Egress: true}}},
		&v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: "image"}, Spec: declared()})
}

func declared() v1.NodeImageSpec {
	return spec.DefaultImage(v1.NodeImageSpec{Site: "here", Ref: "debian-13-kube-v1.34.3", Version: "1.34.3", OS: "debian"})
}

func defaulted(settings v1.LocalSite) *v1.SiteSpec {
	site := &v1.SiteSpec{Local: &settings}
	provider.Default(site)
	return site
}

// outcome gives the severity and field of each finding of a step.
func outcome(t *testing.T, step func(finding.Report)) string {
	t.Helper()
	var findings finding.List
	step(findings.About(v1.ObjectRef{}))
	var all []string
	for _, f := range findings {
		require.NotEmpty(t, f.Cure)
		all = append(all, string(f.Severity)+" "+f.Field)
	}
	return strings.Join(all, ", ")
}

func TestValidateSite(t *testing.T) {
	for settings, want := range map[v1.LocalSite]string{
		{}:                       "",
		{CIDR: "192.168.7.0/24"}: "",
		{CIDR: "192.168.7.0/25"}: "error local.cidr",
		{CIDR: "192.168.7.1/24"}: "error local.cidr",
		{CIDR: "junk"}:           "error local.cidr",
		{CIDR: "192.0.2.0/24"}:   "warning local.cidr",

		{Directory: "/srv//slipway/"}:                 "",
		{Directory: "/a/" + strings.Repeat("b", 197)}: "",
		{Directory: "/a/" + strings.Repeat("b", 198)}: "error local.directory",
		{Directory: "/"}:                              "error local.directory",
		{Directory: "/var/lib/.."}:                    "error local.directory",
		{Directory: "~/a/b"}:                          "error local.directory",
		{Directory: "/srv/a,upperdir=b"}:              "error local.directory",
	} {
		require.Equal(t, want, outcome(t, func(r finding.Report) { provider.ValidateSite(r, defaulted(settings)) }), settings)
	}
}

func TestValidateCluster(t *testing.T) {
	workers := func(count int32) v1.ManagedClusterSpec {
		return v1.ManagedClusterSpec{NodeGroups: []v1.NodeGroup{{Replicas: &count}}}
	}
	for _, test := range []struct {
		cluster v1.ManagedClusterSpec
		want    string
	}{
		// The control plane and two replacements take the other three addresses.
		{workers(host.MaxMachines - 3), ""},
		{workers(host.MaxMachines - 2), "error nodeGroups"},
		{v1.ManagedClusterSpec{Network: v1.ClusterNetwork{Pods: "10.0.0.0/8"}}, "error network.pods"},
		{v1.ManagedClusterSpec{Network: v1.ClusterNetwork{Services: "10.213.9.0/24"}}, "error network.services"},
		{v1.ManagedClusterSpec{ControlPlane: v1.ControlPlane{Size: v1.MachineSize{Disk: "9Gi"}}}, "warning controlPlane.size.disk"},
	} {
		cluster := spec.DefaultCluster(&test.cluster)
		require.Equal(t, test.want, outcome(t, func(r finding.Report) { provider.ValidateCluster(r, defaulted(v1.LocalSite{}), &cluster) }))
	}
}
