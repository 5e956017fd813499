package custody

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/records"
)

func secretNamed(t *testing.T, name string) *records.Object {
	t.Helper()
	object := &records.Object{}
	require.NoError(t, json.Unmarshal([]byte(`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"`+name+`"}}`), object))
	return object
}

func TestAJournalIsTakenOnlyIfItIsLater(t *testing.T) {
	journal := Journal{Cluster: fake.NewClientBuilder().Build(), Key: NewKey()}
	none, err := journal.Since(t.Context(), v1.Moment{Manager: "a", Version: "1"})
	require.NoError(t, err)
	require.Nil(t, none)
	require.NoError(t, journal.Write(t.Context(), records.Set{Header: records.Header{Moment: v1.Moment{Manager: "b", Version: "100"}}, Objects: []*records.Object{secretNamed(t, "ca")}}))

	for _, c := range []struct {
		had    v1.Moment
		holder string
		later  bool
	}{
		{v1.Moment{Manager: "b", Version: "99"}, "b", true},
		{v1.Moment{Manager: "b", Version: "100"}, "b", false},
		{v1.Moment{Manager: "b", Version: "1000"}, "c", false},
		{v1.Moment{Manager: "a", Version: "1000"}, "b", true},
		{v1.Moment{Manager: "a", Version: "1000"}, "c", true},
		{v1.Moment{Manager: "c", Version: "1"}, "c", false},
	} {
		require.NoError(t, Seize(t.Context(), journal.Cluster, c.holder))
		set, err := journal.Since(t.Context(), c.had)
		require.NoError(t, err)
		assert.Equal(t, c.later, set != nil, "%+v", c)
	}

	_, err = Journal{Cluster: journal.Cluster, Key: NewKey()}.Since(t.Context(), v1.Moment{})
	assert.ErrorContains(t, err, "another key")
}

func TestNeitherTheSitesCredentialsNorTheKeyEnterAJournal(t *testing.T) {
	ca := secretNamed(t, "prod-ca")
	own := []*records.Object{secretNamed(t, "site-credentials-id"), ca, secretNamed(t, "journal-key-id")}
	assert.Equal(t, []*records.Object{ca}, Entries(own, []*records.Object{secretNamed(t, "shared")}, &v1.ClusterRevisionSpec{ID: "id"}))
}

func TestAClaimTakesNoClusterFromAnother(t *testing.T) {
	cluster := fake.NewClientBuilder().Build()
	for _, manager := range []string{"first", "second"} {
		holder, err := Claim(t.Context(), cluster, manager)
		require.NoError(t, err)
		assert.Equal(t, "first", holder)
	}
}

func TestAKubeconfigCannotRunOrReadAnything(t *testing.T) {
	for _, user := range []string{`exec: {command: "false"}`, `auth-provider: {name: oidc}`, `tokenFile: token`, `client-key: key`} {
		_, err := Dial([]byte("{apiVersion: v1, kind: Config, users: [{name: u, user: {" + user + "}}]}"))
		assert.ErrorContains(t, err, "a plugin or a file", user)
	}
}

func TestCompare(t *testing.T) {
	for says, spoil := range map[string]func(*Evidence){
		"":                func(*Evidence) {},
		"the site has it": func(e *Evidence) { e.AtSite.Insert("b") },
		"it is a node":    func(e *Evidence) { e.Recorded = nil },
		"control-plane node": func(e *Evidence) {
			e.Recorded, e.Nodes.Items[0].Labels = nil, map[string]string{"node-role.kubernetes.io/control-plane": ""}
		},
		"being deleted":    func(e *Evidence) { e.Recorded[0].Annotations = map[string]string{v1.AnnotationWasDeleting: ""} },
		"still being made": func(e *Evidence) { e.Recorded[0].Spec.ProviderID = "" },
		"no longer has it": func(e *Evidence) { e.AtSite.Delete("a") },
		"no longer a node": func(e *Evidence) { e.Nodes.Items, e.AtSite = nil, nil },
		"another machine":  func(e *Evidence) { e.Nodes.Items[0].Spec.ProviderID = "vm-2" },
		"runs kubelet":     func(e *Evidence) { e.Nodes.Items[0].Status.NodeInfo.KubeletVersion = "v1.34.30" },
	} {
		name := metav1.ObjectMeta{Name: "a"}
		evidence := Evidence{
			Recorded: []clusterv1.Machine{{ObjectMeta: name, Spec: clusterv1.MachineSpec{ProviderID: "vm-1", Version: "v1.34.3"}}},
			Nodes: &corev1.NodeList{Items: []corev1.Node{{
				ObjectMeta: name, Spec: corev1.NodeSpec{ProviderID: "vm-1"}, Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{KubeletVersion: "v1.34.3+vendor"}},
			}}},
			AtSite: sets.New("a"),
		}
		spoil(&evidence)
		if comparison := Compare(evidence); says == "" {
			assert.Equal(t, v1.Comparison{Matching: 1}, comparison)
		} else if assert.Len(t, comparison.Differences, 1, says) {
			assert.Contains(t, comparison.Differences[0].Problem, says)
		}
	}
	assert.Zero(t, Compare(Evidence{Recorded: []clusterv1.Machine{{Spec: clusterv1.MachineSpec{ProviderID: "vm-1"}}}}).Matching, "what was not seen does not match")
}
