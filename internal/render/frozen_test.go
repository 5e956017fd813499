package render_test

import (
	"testing"

	"github.com/slipway-k8s/slipway/internal/site/local"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

func TestAStoredRevisionRendersAsItAlwaysDid(t *testing.T) {
	sitetest.Frozen(t, local.Provider{}, "ha", 1)
}
