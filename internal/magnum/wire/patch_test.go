package wire

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type sample struct {
	Name   Text     `json:"name"`
	Size   *Int     `json:"size"`
	Public Bool     `json:"public"`
	Labels Map      `json:"labels"`
	Taints []string `json:"taints"`
}

func newSample() sample { return sample{Name: "old", Labels: Map{"a": "1"}, Taints: []string{}} }

func patched(text string, to sample) (sample, []string, error) {
	patch, err := ParsePatch([]byte(text))
	if err != nil {
		return to, nil, err
	}
	return Apply(patch, to)
}

var edits = map[string]func(*sample){
	`[{"op": "replace", "path": "/name", "value": "{'stays': 'text'}"}]`:        func(s *sample) { s.Name = "{'stays': 'text'}" },
	`[{"op": "remove", "path": "/name"}]`:                                       func(s *sample) { s.Name = "" },
	`[{"op": "add", "path": "/size", "value": "20"}]`:                           func(s *sample) { s.Size = new(Int(20)) },
	`[{"op": "replace", "path": "/public", "value": "True"}]`:                   func(s *sample) { s.Public = true },
	`[{"op": "replace", "path": "/labels", "value": "{'b': 2.50, 'c': True}"}]`: func(s *sample) { s.Labels = Map{"b": "2.50", "c": "True"} },
	`[{"op": "replace", "path": "/labels", "value": {"b": "2"}}]`:               func(s *sample) { s.Labels = Map{"b": "2"} },
	`[{"op": "add", "path": "/labels/x~1y~01", "value": 3}]`:                    func(s *sample) { s.Labels["x/y~1"] = "3" },
	`[{"op": "remove", "path": "/labels/a"}]`:                                   func(s *sample) { s.Labels = Map{} },
	`[{"op": "add", "path": "/taints", "value": "['t']"}]`:                      func(s *sample) { s.Taints = []string{"t"} },

	`[{"op": "remove", "path": "/labels"}, {"op": "add", "path": "/labels", "value": "{'b': '2'}"}]`:          func(s *sample) { s.Labels = Map{"b": "2"} },
	`[{"op": "remove", "path": "/taints"}, {"op": "add", "path": "/taints", "value": "['t']"}]`:               func(s *sample) { s.Taints = []string{"t"} },
	`[{"op": "replace", "path": "/labels", "value": "{}"}, {"op": "add", "path": "/labels/b", "value": "2"}]`: func(s *sample) { s.Labels = Map{"b": "2"} },
}

func TestAPatchChangesOnlyWhatItNames(t *testing.T) {
	for text, edit := range edits {
		want := newSample()
		edit(&want)
		found, changed, err := patched(text, newSample())
		require.NoError(t, err, text)
		assert.Equal(t, want, found, text)
		assert.Len(t, changed, 1, text)
	}
}

func TestAWrongPatchSaysWhy(t *testing.T) {
	for text, says := range map[string]string{
		`{"op": "remove", "path": "/name"}`:                       "has to be a list",
		"[" + strings.Repeat("{},", maxOperations) + "{}]":        "at most 500",
		`[{"op": "move", "path": "/name"}]`:                       "is not add, replace or remove",
		`[{"op": "remove", "path": ""}]`:                          "does not start with a slash",
		`[{"op": "replace", "path": "/name", "value": null}]`:     "needs one",
		`[{"op": "replace", "path": "/uuid", "value": "x"}]`:      `Cannot change "uuid"`,
		`[{"op": "add", "path": "/name", "value": "x"}]`:          "use replace",
		`[{"op": "remove", "path": "/labels/b"}]`:                 `no entry "b"`,
		`[{"op": "add", "path": "/name/b", "value": "x"}]`:        `no entry "b"`,
		`[{"op": "replace", "path": "/labels", "value": "a=b"}]`:  "not a Python literal",
		`[{"op": "replace", "path": "/labels", "value": "[1]"}]`:  "has to map names to text",
		`[{"op": "replace", "path": "/size", "value": -1}]`:       "not negative",
		`[{"op": "replace", "path": "/public", "value": "sure"}]`: "true or false",
	} {
		_, _, err := patched(text, newSample())
		requireRefusal(t, err, http.StatusBadRequest, says)
	}
}

func FuzzPatch(f *testing.F) {
	for text := range edits {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		original := newSample()
		found, changed, err := patched(text, original)
		assert.Equal(t, newSample(), original)
		if err != nil {
			requireRefusal(t, err, http.StatusBadRequest, "")
		} else {
			assert.Equal(t, len(changed) == 0, encoded(t, found) == encoded(t, original))
		}
	})
}

func requireRefusal(t *testing.T, err error, status int, says string) {
	t.Helper()
	var refusal *Error
	require.ErrorAs(t, err, &refusal, says)
	require.Equal(t, status, refusal.Status, refusal.Detail)
	require.Contains(t, refusal.Detail, says)
}
