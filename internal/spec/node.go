package spec

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// maxDepth is far deeper than any document needs, and stops an alias that
// contains itself.
const maxDepth = 100

// expansion counts a file's values as if its aliases were written out.
type expansion struct {
	left, depth int
}

// exceededAt returns the node at which the count or the depth runs out.
func (e *expansion) exceededAt(node *yaml.Node) *yaml.Node {
	// Long text is charged too, or a few aliases of it would fill the memory.
	e.left -= 1 + len(node.Value)/64
	e.depth++
	defer func() { e.depth-- }()
	if e.left < 0 || e.depth > maxDepth {
		return node
	}
	if node.Kind == yaml.AliasNode && e.exceededAt(node.Alias) != nil {
		return node
	}
	for _, child := range node.Content {
		if at := e.exceededAt(child); at != nil {
			return at
		}
	}
	return nil
}

func follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}

// valueOf returns a key's value and line, or an empty node and the mapping's line.
func valueOf(mapping *yaml.Node, key string) (*yaml.Node, int) {
	// Mistakes in the mapping are reported when it is decoded.
	for _, e := range new(decoder).entries(mapping, "") {
		if e.key == key {
			return follow(e.value), e.line
		}
	}
	return &yaml.Node{}, mapping.Line
}

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a block of keys"
	case yaml.SequenceNode:
		return "a list"
	default:
		return finding.Quote(node.Value)
	}
}
