package wire

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABodyIsHeldToItsLimitsAndItsFields(t *testing.T) {
	decode := func(body string) error {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(body))
		request.ContentLength = -1
		data, err := ReadBody(httptest.NewRecorder(), request)
		if err != nil {
			return err
		}
		return Decode(data, new(sample))
	}
	require.NoError(t, decode(`{"size": null, "public": null, "name": "\"`+strings.Repeat("[", 100)+`"}`))
	requireRefusal(t, decode(strings.Repeat(" ", maxBody)+"{}"), http.StatusRequestEntityTooLarge, "1 MiB")
	for body, says := range map[string]string{
		strings.Repeat("[", maxBody): "nested more than 16",
		`{"name": `:                  "not in valid JSON",
		`null`:                       "has to be a JSON object",
		`{"nane": "a"}`:              `write "name"`,
		`{"Name": "a"}`:              "Unknown attribute",
		`{"name": {}}`:               "name: it has to be text",
		`{"taints": 1}`:              "taints: it has the wrong type",
		`{"size": 4294967296}`:       "whole number",
		`{"name": "` + strings.Repeat("n", maxText+1) + `"}`: "longer than",
	} {
		requireRefusal(t, decode(body), http.StatusBadRequest, says)
	}
}

func TestMicroversions(t *testing.T) {
	negotiate := func(asked string) (Version, error) {
		return Negotiate(http.Header{http.CanonicalHeaderKey(VersionHeader): {asked}}, http.Header{})
	}
	for asked, want := range map[string]Version{"": Oldest, "container-infra 1.10": ZeroWorkers, "container-infrastructure-management LATEST": Newest} {
		found, err := negotiate(asked)
		require.NoError(t, err)
		assert.Equal(t, want, found)
	}
	for _, asked := range []string{"1.0", "1.15", "2.1"} {
		_, err := negotiate("container-infra " + asked)
		require.ErrorIs(t, err, UnsupportedVersionError{asked})
	}
	for _, asked := range []string{"compute 1.1", "1.1", "container-infra 1"} {
		_, err := negotiate(asked)
		requireRefusal(t, err, http.StatusNotAcceptable, VersionHeader)
	}
}

func listing() Listing[sample] {
	return Listing[sample]{
		Key: "items", URL: "https://cloud.example/v1/items", Fields: sample{},
		Items:  []sample{{Name: "b", Size: new(Int(10))}, {Name: "d"}, {Name: "a", Size: new(Int(9))}, {Name: "c", Size: new(Int(10))}},
		Marker: func(s sample) string { return string(s.Name) }, Whole: func(s sample) any { return s }, Shown: func(s sample) any { return s.Name },
	}
}

func TestFollowingNextGivesEachItemOnceInOrder(t *testing.T) {
	for order, want := range map[string]string{"": "bdac", "sort_dir=desc": "cadb", "sort_key=name": "abcd", "sort_key=size": "dabc", "sort_key=size&sort_dir=desc": "cbad"} {
		for _, limit := range []string{"1", "2", "3", "4", "5000"} {
			var found strings.Builder
			for next := "?limit=" + limit + "&" + order; next != ""; {
				link, err := url.Parse(next)
				require.NoError(t, err)
				page, err := listing().Page(link.Query())
				require.NoError(t, err)
				for _, name := range page["items"].([]any) {
					found.WriteString(string(name.(Text)))
				}
				next, _ = page["next"].(string)
			}
			assert.Equal(t, want, found.String(), "%s, %s at a time", order, limit)
		}
	}
}

func TestAWrongQueryIsRefused(t *testing.T) {
	for key, says := range map[string]string{"limit": "positive", "sort_key": "invalid field", "sort_dir": "asc or desc"} {
		_, err := listing().Page(url.Values{key: {"0"}})
		requireRefusal(t, err, http.StatusBadRequest, says)
	}
	_, err := listing().Page(url.Values{"marker": {"gone"}})
	requireRefusal(t, err, http.StatusNotFound, "Marker")
}
