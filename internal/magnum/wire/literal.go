package wire

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	literalNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?`)
	// JSON's words pass too, so that a client may send that.
	literalWords = map[string]any{"True": true, "False": false, "None": nil, "true": true, "false": false, "null": nil}
)

// ParseLiteral reads what Python's repr gives for dicts, lists, tuples, text, numbers and constants. The result encodes as JSON.
func ParseLiteral(text string) (any, error) {
	p := &literal{rest: text}
	value, ok := p.value(1)
	if !ok || strings.TrimSpace(p.rest) != "" {
		return nil, fmt.Errorf("this is not a Python literal such as {'a': 'b'}, near character %d", len(text)-len(p.rest)+1)
	}
	return value, nil
}

type literal struct{ rest string }

func (p *literal) take(token string) (taken bool) {
	p.rest, taken = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), token)
	return taken
}

func (p *literal) value(depth int) (any, bool) {
	list := []any{}
	element := func() bool {
		value, ok := p.value(depth + 1)
		list = append(list, value)
		return ok
	}
	var ok bool
	switch {
	case depth > maxDepth:
		return nil, false
	case p.take("{"):
		return p.dict(depth)
	case p.take("["):
		ok = p.each("]", element)
	case p.take("("):
		ok = p.each(")", element)
	default:
		return p.scalar()
	}
	return list, ok
}

func (p *literal) dict(depth int) (map[string]any, bool) {
	entries := map[string]any{}
	return entries, p.each("}", func() bool {
		key, ok := p.text()
		if ok = ok && p.take(":"); ok {
			entries[key], ok = p.value(depth + 1)
		}
		return ok
	})
}

// each reads items with commas between them, up to the end of their container.
func (p *literal) each(end string, item func() bool) bool {
	for !p.take(end) {
		if !item() {
			return false
		} else if !p.take(",") {
			return p.take(end)
		}
	}
	return true
}

func (p *literal) scalar() (any, bool) {
	for word, value := range literalWords {
		if p.take(word) {
			return value, true
		}
	}
	if number := literalNumber.FindString(p.rest); number != "" {
		return json.Number(number), p.take(number)
	}
	return p.text()
}

func (p *literal) text() (string, bool) {
	// Python 2 marked text so.
	p.take("u")
	quote := byte('"')
	if p.take("'") {
		quote = '\''
	} else if !p.take(`"`) {
		return "", false
	}
	var text strings.Builder
	for p.rest != "" && p.rest[0] != quote {
		char, _, rest, err := strconv.UnquoteChar(p.rest, quote)
		switch {
		case err == nil:
		case strings.HasPrefix(p.rest, `\'`), strings.HasPrefix(p.rest, `\"`):
			char, rest = rune(p.rest[1]), p.rest[2:]
		default:
			// Python keeps a backslash that starts no escape.
			char, rest = '\\', p.rest[1:]
		}
		text.WriteRune(char)
		p.rest = rest
	}
	return text.String(), p.take(string(quote))
}
