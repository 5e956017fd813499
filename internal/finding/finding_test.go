package finding_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

func TestOnlyErrorsRefuse(t *testing.T) {
	var findings finding.List
	report := findings.About(v1.ObjectRef{}).Field("spec")
	report.Warn("odd", "look")
	report.Gently().Field("site").Error("missing", "add it")
	require.False(t, findings.Refused())
	require.Empty(t, findings.Summary())

	report.Field("groups").Index(2).Error("two\nlines", "join them")
	report.Error("also", "this")
	require.True(t, findings.Refused())
	require.Equal(t, `spec.groups[2]: two\nlines; join them (and 1 more)`, findings.Summary())
	require.Len(t, findings, 4)
}

func TestNearestTakesOnlyLikelySlips(t *testing.T) {
	known := []string{"os", "replicas", "nodeGroups"}
	for value, want := range map[string]string{
		"replica": "replicas", "replicass": "replicas", "rpelicas": "replicas", "reblikas": "replicas", "node_groups": "nodeGroups",
		"OS": "os", "is": "", "": "", "rep": "", "rebbikas": "",
	} {
		require.Equal(t, want, finding.Nearest(value, known), value)
	}
}

func TestLongValuesAreShortened(t *testing.T) {
	require.Equal(t, `"`+strings.Repeat("é", 80)+`"...`, finding.Quote(strings.Repeat("é", 81)))
	require.Equal(t, strings.Repeat("a, ", 23)+"a and 2 more", finding.Choices(strings.Split(strings.Repeat("a", 26), "")))
}
