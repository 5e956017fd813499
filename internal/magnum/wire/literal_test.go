package wire

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var literals = map[string]string{
	`{'a': 'b'}`:                             `{"a": "b"}`,
	`{'kube_tag':'v1.34.3','n':'3',}`:        `{"kube_tag": "v1.34.3", "n": "3"}`,
	`{u'a': True, 'b': None, 'c': -1.5e3}`:   `{"a": true, "b": null, "c": -1500}`,
	`[{'key': 'k', 'effect': 'NoSchedule'}]`: `[{"key": "k", "effect": "NoSchedule"}]`,
	` ( 1, (), {} ) `:                        `[1, [], {}]`,
	`{"it's": 'a "b", \'c\''}`:               `{"it's": "a \"b\", 'c'"}`,
	`'\x41\u00e9\n\\ \d é'`:                  `"Aé\n\\ \\d é"`,
	`{"as": ["json", false, null]}`:          `{"as": ["json", false, null]}`,
}

func TestLiteralsMeanWhatTheyDoInPython(t *testing.T) {
	for text, want := range literals {
		value, err := ParseLiteral(text)
		require.NoError(t, err, text)
		assert.JSONEq(t, want, encoded(t, value), text)
	}
}

func TestAnythingElseIsRefused(t *testing.T) {
	for _, text := range []string{
		``, `a=b`, `{'a'}`, `{'a': }`, `{1: 2}`, `{'a': 'b'`, `'a`, `'a\`, `[1 2]`, `[,]`, `1 + 1`, `01`, `Truest`, `__import__('os')`, `{} {}`,
		strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1), strings.Repeat("(", maxBody),
	} {
		_, err := ParseLiteral(text)
		assert.ErrorContains(t, err, "near character", "%.40s", text)
	}
}

func FuzzLiteral(f *testing.F) {
	for text := range literals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if value, err := ParseLiteral(text); err == nil {
			assert.LessOrEqual(t, depthOf([]byte(encoded(t, value))), maxDepth)
		}
		if utf8.ValidString(text) {
			// Go's escapes are among Python's.
			value, err := ParseLiteral(fmt.Sprintf("{'key': %+q}", text))
			require.NoError(t, err)
			assert.Equal(t, map[string]any{"key": text}, value)
		}
	})
}

func encoded(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}
