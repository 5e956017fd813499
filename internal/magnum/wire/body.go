package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	maxBody  = 1 << 20
	maxDepth = 16
)

// ReadBody returns a request's JSON, if it is within the limits.
func ReadBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	tooLarge := Errorf(http.StatusRequestEntityTooLarge, "The request is larger than 1 MiB")
	if r.ContentLength > maxBody {
		return nil, tooLarge
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, Errorf(http.StatusRequestTimeout, "The request took too long to arrive")
	case depthOf(data) > maxDepth:
		return nil, Errorf(http.StatusBadRequest, "The request is nested more than %d deep", maxDepth)
	case err != nil || !json.Valid(data):
		return nil, Errorf(http.StatusBadRequest, "Request is not in valid JSON format")
	}
	return data, nil
}

func depthOf(data []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return deepest
}

// Decode reads an object into a struct, field by field, so that an error names its field.
func Decode(data []byte, into any) error {
	var given map[string]json.RawMessage
	if json.Unmarshal(data, &given) != nil || given == nil {
		return Errorf(http.StatusBadRequest, "The request has to be a JSON object")
	}
	known := slices.Sorted(maps.Keys(fieldsOf(into)))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return Errorf(http.StatusBadRequest, "Unknown attribute %s; %s", finding.Quote(name), finding.Pick(name, known))
		}
		decoder := json.NewDecoder(bytes.NewReader(fmt.Appendf(nil, "{%q:%s}", name, given[name])))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(into); errors.As(err, new(*json.UnmarshalTypeError)) {
			return Invalid(name, "it has the wrong type")
		} else if err != nil {
			return Invalid(name, "%.200s", strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	return nil
}

// fieldsOf returns a struct as JSON has it.
func fieldsOf(object any) (fields map[string]any) {
	// The API's own structs always encode.
	data, _ := json.Marshal(object)
	_ = json.Unmarshal(data, &fields)
	return fields
}
