package versions

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const header = `format: 1
sources:
  mine: {document: release notes, read: 2026-12-20, evidence: first-hand}
components:
`

func TestOverrideReplacesComponentsByName(t *testing.T) {
	c, err := Builtin().Override([]byte(header + `
  - name: kubernetes
    role: kubernetes
    releases: [{versions: [v1.34.12], source: mine}]
    skew: [{releases: 1.30, parts: [kubelet], behind: 1, source: mine}]`))
	require.NoError(t, err)

	assert.Empty(t, judge(c, "v1.14.2", "1.34.12", "2026-12-25"), "the patch is known, and the dates are gone")
	assert.Len(t, judge(Builtin(), "v1.14.2", "1.34.12", "2026-12-25"), 2, "the original is untouched")
	assert.Len(t, judge(c, "v1.14.2", "1.38.0", ""), 1, "other components stay")
	assert.Equal(t, 1, c.KubeletSkew(30))
	assert.Equal(t, 3, c.KubeletSkew(31))
}

func TestBadOverridesSayWhatToDo(t *testing.T) {
	component := func(body string) string { return header + "  - {name: x, role: addon, " + body + "}\n" }
	for want, text := range map[string]string{
		`start it with "format: 1"`:    "",
		"upgrade Slipway":              "format: 2\nnovelty: 1",
		"correct the YAML":             "format: [",
		"one YAML document":            "format: 1\n---\nformat: 1",
		"at most 1024 KiB":             "format: 1\n" + strings.Repeat("#", MaxFileSize),
		"already defined":              "format: 1\nformat: 1",
		`"read" is no date`:            "format: 1\nsources: {s: {document: d, read: May, evidence: first-hand}}",
		`unknown evidence "rumour"`:    "format: 1\nsources: {s: {document: d, read: unknown, evidence: rumour}}",
		`unknown role ""`:              header + "  - name: x",
		"comes twice":                  header + "  - {name: x, role: os}\n  - {name: x, role: os}",
		`line 5: "nots" is not a key`:  component("nots: 1"),
		`line 5: "1.3-1.4" is not a r`: component("declared: [{component: talos, versions: 1.3-1.4, source: mine}]"),
		`"2026-13-01" is not a date`:   component("lifecycle: [{releases: 1.0, endOfLife: 2026-13-01, source: mine}]"),
		"releases come as a list":      component("releases: [{versions: v1.0.0, source: mine}]"),
		"at most 2000 releases":        component("releases: [{versions: [" + strings.Repeat("1.0.0..1.0.199,", 11) + "], source: mine}]"),
		`releases[0]: unknown source`:  component("releases: [{versions: [v1.0.0]}]"),
		`ships[0]: unknown source "m`:  component("ships: [{component: talos, source: mien}]"),
		`"talso"; write "talos"`:       component("requires: [{component: talso, source: mine}]"),
		`both "versions" and "same"`:   component("declared: [{component: talos, versions: 1.3, same: minor, source: mine}]"),
		"is negative":                  component("skew: [{parts: [kubelet], behind: -1, source: mine}]"),
		`both "problem" and "cure"`:    component("defects: [{problem: p, source: mine}]"),
		"and 10 more":                  component("ships: [" + strings.Repeat("{source: mine},", 30) + "]"),
		`"a\x1b" is not a key`:         component(`"a\e": 1`),
	} {
		_, err := Builtin().Override([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
