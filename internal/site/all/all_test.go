package all_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
	"github.com/slipway-k8s/slipway/internal/spec"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

func TestEachExamplesProvidersAreOnOfferWhereTheyCanRun(t *testing.T) {
	for _, kind := range all.Providers().Kinds()[1:] {
		request := versions.Request{}
		for _, component := range newLab(t, kind).next().Components() {
			request[component] = ""
		}
		for _, pods := range []bool{true, false} {
			var findings finding.List
			offers := stack.State{BuiltIn: "v1.14.2", Pods: pods}.Offers(findings.About(v1.ObjectRef{}), versions.Builtin(), v1.StackSpec{}, request)
			if !pods && slices.Contains([]string{"metal3", "sidero"}, kind) {
				sitetest.RequireFindings(t, findings, "the embedded plane runs no pods")
			} else {
				require.NotEmpty(t, offers, "%s: %s", kind, sitetest.Sentences(findings))
			}
		}
	}
}

func TestANetworksBlockForAnotherKindOfSiteIsNamed(t *testing.T) {
	l := newLab(t, "libvirt").Apply(sitetest.Edit{Network: "{libvirt: {network: own}, metal3: {vlan: 20}}"})
	result := review.Documents(&spec.Set{Sites: []*v1.Site{l.Site}}, review.Options{Providers: all.Providers()})
	sitetest.RequireFindings(t, result.Findings, "warning spec.networks[0].metal3: this has no effect at a libvirt site")
}
