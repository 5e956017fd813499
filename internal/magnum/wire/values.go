package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/slipway-k8s/slipway/internal/magnum/label"
)

// maxText is room for a long no_proxy.
const maxText = 4096

// Link leads to a resource.
type Link struct {
	Href string `json:"href"`
	Rel  string `json:"rel"`
}

// Links returns the two that each resource has.
func Links(base, path string) []Link {
	return []Link{{base + "/v1/" + path, "self"}, {base + "/" + path, "bookmark"}}
}

// Text is null when it is empty.
type Text string

// MarshalJSON implements json.Marshaler.
func (t Text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(t))
}

// UnmarshalJSON takes a number or a boolean too, and spells it as Python would.
func (t *Text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{', '[':
		return errors.New("it has to be text")
	case 'n':
		*t = ""
	case 't':
		*t = "True"
	case 'f':
		*t = "False"
	case '"':
		if err := json.Unmarshal(data, (*string)(t)); err != nil {
			return err
		}
	default:
		*t = Text(data)
	}
	if len(*t) > maxText {
		return fmt.Errorf("it is longer than %d bytes", maxText)
	}
	return nil
}

// Int may come as text.
type Int int32

// UnmarshalJSON implements json.Unmarshaler.
func (i *Int) UnmarshalJSON(data []byte) error {
	number, err := strconv.ParseInt(strings.Trim(string(data), `" `), 10, 32)
	if *i = Int(number); err != nil || number < 0 {
		return errors.New("it has to be a whole number, and not negative")
	}
	return nil
}

// Bool may come as text.
type Bool bool

// UnmarshalJSON implements json.Unmarshaler.
func (b *Bool) UnmarshalJSON(data []byte) error {
	on, ok := label.ParseSwitch(strings.Trim(string(data), `" `))
	if *b = Bool(on); !ok && string(data) != "null" {
		return errors.New("it has to be true or false")
	}
	return nil
}

// Map holds text, and is never null.
type Map map[string]string

// MarshalJSON implements json.Marshaler.
func (m Map) MarshalJSON() ([]byte, error) {
	if m == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(map[string]string(m))
}

// UnmarshalJSON turns each value into text.
func (m *Map) UnmarshalJSON(data []byte) error {
	var texts map[string]Text
	if err := json.Unmarshal(data, &texts); err != nil {
		return fmt.Errorf("it has to map names to text of at most %d bytes", maxText)
	}
	*m = make(Map, len(texts))
	for key, text := range texts {
		(*m)[key] = string(text)
	}
	return nil
}

// Time is null when it is zero.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.UTC().AppendFormat(nil, `"2006-01-02T15:04:05.000000+00:00"`), nil
}

// Stamps are a resource's times.
type Stamps struct {
	Created Time `json:"created_at"`
	Updated Time `json:"updated_at"`
}

// Now returns the present.
func Now() Time { return Time{time.Now()} }
