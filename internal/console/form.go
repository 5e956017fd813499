package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
)

// maxFieldLength is that of the longest name in Kubernetes.
const maxFieldLength = 253

// fields reads a form, and keeps the first mistake. What it returns is what was typed, to be shown again.
type fields struct {
	values url.Values
	err    error
}

// fieldsOf takes a link's values too, which only fill in the form.
func fieldsOf(r *http.Request) *fields {
	if r.Method == http.MethodPost {
		return &fields{values: r.PostForm}
	}
	return &fields{values: r.URL.Query()}
}

func (f *fields) text(name string) string {
	value := strings.TrimSpace(f.values.Get(name))
	if len(value) > maxFieldLength {
		f.err = cmp.Or(f.err, operate.Refuse("the %s is longer than %d characters; shorten it", strings.ReplaceAll(name, "-", " "), maxFieldLength))
	}
	return value
}

// parseCount returns nil for a field that was left empty.
func parseCount(r finding.Report, text string) *int32 {
	if text == "" {
		return nil
	}
	count, err := strconv.ParseInt(text, 10, 32)
	if err != nil || count < 0 {
		r.Error(finding.Quote(text)+" is not a count", "give a whole number, such as 3")
	}
	return new(int32(count))
}
