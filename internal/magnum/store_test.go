package magnum

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// These are as users have them stored. Add to them, and never change one.
const (
	storedStamps  = `"created_at": "2027-01-02T03:04:05.000006+00:00", "updated_at": null`
	storedCluster = `{"uuid": "c", "project_id": "p1", "user_id": "u", ` + storedStamps + `, "name": "shop", "template": "t",
		"templateLabels": {"a": "1"}, "labels": {"a": "2"}, "keypair": "k", "network": "n", "subnet": "s", "discoveryURL": "d",
		"floatingIP": true, "loadBalancer": true, "timeout": 60, "status": "UPDATE_IN_PROGRESS", "warnings": ["w"],
		"reported": {"health_status": "HEALTHY", "health_status_reason": {"api": "ok"}},
		"loans": [{"id": "l", "user": "u", "made": "2027-01-02T03:04:05.000006+00:00"}],
		"groups": [{"id": 1, "uuid": "m", "name": "default-master", "status": "CREATE_COMPLETE", ` + storedStamps + `},
			{"id": 2, "uuid": "w", "name": "default-worker", "flavor": "f", "image": "i", "volumeSize": 20, "labels": {"b": "3"},
				"min": 1, "max": 3, "autoscale": {"min": 1, "max": 3}, "status": "UPDATE_IN_PROGRESS", ` + storedStamps + `}]}`
	storedQuota = `{"id": 1, "project_id": "p1", "resource": "Cluster", "hard_limit": 7, ` + storedStamps + `}`
)

func TestWhatIsStoredOpensWhole(t *testing.T) {
	stored := metav1.ObjectMeta{Namespace: "magnum-p1", Annotations: map[string]string{"slipway.dev/magnum": storedCluster, "quota.magnum.slipway.dev/cloud": storedQuota}}
	c := &call{api: &api{site: "cloud"}}
	for was, read := range map[string]any{
		storedCluster: readCluster(&v1.ManagedCluster{ObjectMeta: stored}), storedQuota: c.quotaOf(&corev1.Namespace{ObjectMeta: stored}),
	} {
		require.NotNil(t, read)
		var written metav1.ObjectMeta
		writeRecord(&written, read)
		assert.JSONEq(t, was, written.Annotations[annotationRecord])
	}
}
