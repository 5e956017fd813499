package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/ledger"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func request(namespace, name string, machines int) ledger.Request {
	return ledger.Request{
		Cluster: v1.ObjectRef{Namespace: namespace, Name: name}, Machines: machines, IDs: spec.IDRange{First: 100, Last: 999}, IDCount: 100,
		Network: &v1.SiteNetwork{Name: "lab", EndpointAddresses: []string{"10.0.0.2-10.0.0.9"}, NodeAddresses: []string{"10.0.0.10-10.0.0.99"}},
	}
}

func reserve(l *ledger.Ledger, request ledger.Request) (v1.Reservation, string) {
	var findings finding.List
	reservation, _ := l.Reserve(findings.About(request.Cluster), request)
	return reservation, findings.Summary()
}

func TestAClashNamesOnlyAClusterOfTheSameTenant(t *testing.T) {
	l := ledger.New(map[v1.ObjectRef]v1.Reservation{{Namespace: "red", Name: "secret-project"}: {NodeAddresses: []string{"10.0.0.10-10.0.0.20"}}}, nil, nil)
	for namespace, holder := range map[string]string{"red": "cluster secret-project", "blue": "a cluster in another namespace"} {
		asked := request(namespace, "b", 2)
		asked.Wish.NodeAddresses = []string{"10.0.0.15-10.0.0.30"}
		_, refusal := reserve(l, asked)
		require.Contains(t, refusal, holder+" already has 10.0.0.15-10.0.0.20")
	}
}

func TestWhatOthersWantOrAnotherSiteUsesIsPassedOver(t *testing.T) {
	l := ledger.New(nil, []v1.SiteNetwork{{Gateway: "10.0.0.10", ServiceAddresses: []string{"10.0.0.12/30"}}}, []v1.ClusterNetwork{{Endpoint: "10.0.0.2"}})
	got, _ := reserve(l, request("default", "a", 3))
	require.Equal(t, v1.Reservation{Network: "lab", Endpoint: "10.0.0.3", NodeAddresses: []string{"10.0.0.11", "10.0.0.16-10.0.0.17"}, MachineIDs: "100-199"}, got)
}

func TestAWishAloneKeepsNobodyOut(t *testing.T) {
	_, refusal := reserve(ledger.New(nil, nil, []v1.ClusterNetwork{{NodeAddresses: []string{"10.0.0.0/24"}}}), request("default", "a", 3))
	require.Empty(t, refusal)
}

func TestARefusalTakesNothing(t *testing.T) {
	l := ledger.New(nil, nil, nil)
	_, refusal := reserve(l, request("default", "huge", 91))
	require.Contains(t, refusal, "has addresses left for 90")
	got, _ := reserve(l, request("default", "all", 90))
	require.Equal(t, v1.Reservation{Network: "lab", Endpoint: "10.0.0.2", NodeAddresses: []string{"10.0.0.10-10.0.0.99"}, MachineIDs: "100-199"}, got)
}

func TestNothingIsEverHeldTwiceOrTakenAway(t *testing.T) {
	random, held, granted := rand.New(rand.NewPCG(1, 2)), map[v1.ObjectRef]v1.Reservation{}, 0
	for range 1000 {
		asked := request("default", fmt.Sprint(random.IntN(10)), 2+random.IntN(25))
		if asked.Has, asked.IDCount = held[asked.Cluster], 50+random.IntN(100); random.IntN(4) == 0 {
			delete(held, asked.Cluster)
			continue
		}
		got, refusal := reserve(ledger.New(held, nil, nil), asked)
		if refusal != "" {
			continue
		}
		granted++
		own := spec.Addresses(append(got.NodeAddresses, got.Endpoint)...)
		require.Empty(t, spec.Entries(spec.Without(spec.Addresses(append(asked.Has.NodeAddresses, asked.Has.Endpoint)...), own)))
		ids, _ := spec.ParseIDRange(got.MachineIDs)
		for cluster, other := range held {
			if otherIDs, _ := spec.ParseIDRange(other.MachineIDs); cluster != asked.Cluster {
				require.False(t, own.Overlaps(spec.Addresses(append(other.NodeAddresses, other.Endpoint)...)), "%v and %v", got, other)
				require.True(t, ids.Last < otherIDs.First || otherIDs.Last < ids.First, "%v and %v", got, other)
			}
		}
		held[asked.Cluster] = got
	}
	require.Greater(t, granted, 200)
}

func TestServiceAddressesAreSharedOutAndNeverTakenBack(t *testing.T) {
	withServices := func(name string, wish ...string) ledger.Request {
		asked := request("default", name, 1)
		asked.Services, asked.Network.ServiceAddresses, asked.Wish.ServiceAddresses = true, []string{"10.0.0.200-10.0.0.211"}, wish
		return asked
	}
	l := ledger.New(nil, []v1.SiteNetwork{*withServices("").Network}, nil)
	first, _ := reserve(l, withServices("a"))
	require.Equal(t, []string{"10.0.0.200-10.0.0.207"}, first.ServiceAddresses)

	_, refusal := reserve(l, withServices("b", "10.0.0.207-10.0.0.208"))
	require.Contains(t, refusal, "cluster a already has 10.0.0.207")
	rest, _ := reserve(l, withServices("b"))
	require.Equal(t, []string{"10.0.0.208-10.0.0.211"}, rest.ServiceAddresses)

	var findings finding.List
	_, ok := l.Reserve(findings.About(v1.ObjectRef{}), withServices("c"))
	require.True(t, ok, "a cluster works without them")
	require.Contains(t, findings[0].Problem, "no free address for Services")

	shrunk := withServices("a", "10.0.0.200")
	shrunk.Has = first
	_, refusal = reserve(l, shrunk)
	require.Contains(t, refusal, "cannot give up 10.0.0.201-10.0.0.207")
}
