package label

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

func judged(s Set) string {
	var findings finding.List
	s.Check(findings.About(v1.ObjectRef{}))
	var lines []string
	for _, f := range findings {
		lines = append(lines, string(f.Severity)+": "+finding.Sentence(f))
	}
	return strings.Join(lines, "\n")
}

func TestLabelsAreJudged(t *testing.T) {
	for pair, want := range map[string]string{
		"auto_healing_enabled=No":                      "^$",
		"auto_healing_enabled=perhaps":                 "error: .*true or false",
		"boot_volume_size=20G":                         "error: .*whole number",
		"boot_volume_size=-1":                          "error: .*whole number",
		"server_group_policies=":                       "^$",
		"server_group_policies=antiaffinity":           `error: .*write "anti-affinity"`,
		"server_group_policies=affinity,anti-affinity": "error: ",
		"calico_tag=v3.30.0":                           "warning: .*no effect",
		"octavia_lb_healthcheck=yes":                   "^$",
		"octavia_lb_healthcheck=no":                    "error: .*not supported",
		"octavia_lb_algorithm=ROUND_ROBIN":             "^$",
		"octavia_lb_algorithm=LEAST_CONNECTIONS":       "error: .*not supported",
		"audit_log_maxsize=1":                          `error: .*write "audit_log_max_size"`,
		"Kube-Tag=v1.34.3":                             `error: .*write "kube_tag"`,
		"cost_centre=7":                                "warning: .*not known",
		"=1":                                           "error: .*not a label's name",
		"a=" + strings.Repeat("v", maxBytes):           "error: .*at most 200",
	} {
		key, value, _ := strings.Cut(pair, "=")
		assert.Regexp(t, want, judged(Set{key: value}), "%.60s", pair)
	}
}

func TestEveryLabelWithALetterMissingIsRefused(t *testing.T) {
	for _, label := range All {
		assert.Empty(t, judged(Set{label.Name: label.Default}))
		assert.Regexp(t, `^error: .*write "`+label.Name+`"`, judged(Set{label.Name[:2] + label.Name[3:]: "1"}))
	}
}

func TestASetDiffersFromItsParent(t *testing.T) {
	assert.Equal(t, Difference{Overridden: Set{"b": "old"}, Added: Set{"d": "4"}, Skipped: Set{"c": "3"}},
		Set{"a": "1", "b": "new", "d": "4"}.From(Set{"a": "1", "b": "old", "c": "3"}))
}
