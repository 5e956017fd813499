package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// jsonStart tells JSON from YAML's flow style, whose keys are mostly bare.
var jsonStart = regexp.MustCompile(`^\s*\{\s*["}]`)

// checkJSON returns nil for JSON objects, one or a stream of them as jq prints it.
func checkJSON(text []byte) *flaw {
	for stream := json.NewDecoder(bytes.NewReader(text)); ; {
		start := stream.InputOffset()
		err := stream.Decode(new(json.RawMessage))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			continue
		}
		// A Decoder's offsets leave out the space between values, and Unmarshal's do not.
		end := len(bytes.TrimRight(text, " \t\n"))
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], new(json.RawMessage))); ok {
			end = min(end, int(start+syntax.Offset))
		}
		return &flaw{lineAt(text, end-1), "not valid JSON: " + err.Error(), "check the commas, quotes and brackets on this line and the one before"}
	}
}

// jsonParser gives JSON that passed checkJSON the form of parsed YAML. The YAML
// parser will not do: it refuses long keys, some escapes and some characters.
type jsonParser struct {
	text   []byte
	tokens *json.Decoder
	// line is that of the byte at offset.
	line, offset int
	left         int
}

// parseJSON passes each top-level value to read, for as long as that returns true.
func parseJSON(text []byte, read func(*yaml.Node) bool) *flaw {
	p := jsonParser{text: text, tokens: json.NewDecoder(bytes.NewReader(text)), line: 1, left: maxValues}
	p.tokens.UseNumber()
	for p.tokens.More() {
		node := p.value()
		if p.left < 0 {
			return tooManyValues(p.line)
		}
		if !read(node) {
			break
		}
	}
	return nil
}

func (p *jsonParser) value() *yaml.Node {
	token, _ := p.tokens.Token()
	end := int(p.tokens.InputOffset())
	p.line += bytes.Count(p.text[p.offset:end], []byte("\n"))
	p.offset = end
	p.left--

	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token := token.(type) {
	case string:
		node.Tag, node.Value = "!!str", token
	case json.Number:
		node.Tag, node.Value = "!!float", token.String()
	case bool:
		node.Tag, node.Value = "!!bool", fmt.Sprint(token)
	case json.Delim:
		node.Kind, node.Tag = yaml.MappingNode, "!!map"
		if token == '[' {
			node.Kind, node.Tag = yaml.SequenceNode, "!!seq"
		}
		for p.left >= 0 && p.tokens.More() {
			node.Content = append(node.Content, p.value())
		}
		_, _ = p.tokens.Token() // the closing bracket
	default:
		node.Tag = "!!null"
	}
	return node
}
