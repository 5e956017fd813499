package local

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

func TestALowInotifyLimitWarns(t *testing.T) {
	var findings finding.List
	checkInotify(findings.About(v1.ObjectRef{}), "8192\n")
	require.Empty(t, findings)

	checkInotify(findings.About(v1.ObjectRef{}), "128\n")
	require.Len(t, findings, 1)
	require.False(t, findings.Refused())
	require.Contains(t, findings[0].Problem, "about 3 machines")
}
