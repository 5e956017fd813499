package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/slipway-k8s/slipway/internal/spec"
)

func TestTheManagersOwnClusterKeepsToWhatClusterAPIRunsOn(t *testing.T) {
	m := holding(newSite("here"), newImage("a", "1.31.9"), newImage("b", "1.32.3"), newImage("c", "1.33.4")).start(t, newCluster("1.31"))
	accepted(t, m.review(newCluster("1.32")))

	m.Held.Host = spec.Ref(newCluster("1.31"))
	assert.Contains(t, refused(t, m.review(newCluster("1.32"))), "the manager would run on Kubernetes 1.32.3, and cluster-api v1.14.2 runs only on 1.33 to 1.37")
	accepted(t, m.review(newCluster("1.31")))
	accepted(t, m.review(newCluster("1.33")))
}
