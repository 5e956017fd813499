package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
)

// jsonToList turns JSON objects, one or a stream of them as jq prints it, into
// a YAML List with every value on its original line. Other text is left alone.
func jsonToList(text []byte) []byte {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return text
	}
	list := []byte("{kind: List, items: [")
	for stream := json.NewDecoder(bytes.NewReader(text)); ; {
		start := stream.InputOffset()
		if err := stream.Decode(new(json.RawMessage)); errors.Is(err, io.EOF) {
			return append(list, "]}"...)
		} else if err != nil {
			return text
		}
		list = append(list, jsonOnlyEscapes.ReplaceAllFunc(text[start:stream.InputOffset()], toYAMLEscape)...)
		list = append(list, ',')
	}
}

// jsonOnlyEscapes finds \/ and surrogate pairs, which the YAML parser refuses.
// It also matches \\, so that what follows one is not taken for an escape.
var jsonOnlyEscapes = regexp.MustCompile(`\\\\|\\/|\\u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}`)

func toYAMLEscape(escape []byte) []byte {
	var character string
	if err := json.Unmarshal([]byte(`"`+string(escape)+`"`), &character); err != nil {
		return escape
	}
	quoted := strconv.QuoteToASCII(character)
	return []byte(quoted[1 : len(quoted)-1])
}
