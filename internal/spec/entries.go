package spec

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-k8s/slipway/internal/finding"
)

type entry struct {
	key   string
	line  int
	value *yaml.Node
}

// entries lists a mapping's keys, with those merged in by "<<" last.
func (d *decoder) entries(mapping *yaml.Node, path string) []entry {
	return d.appendEntries(nil, map[string]bool{}, mapping, path)
}

// appendEntries adds the keys that are not yet taken. One list serves a whole
// chain of merges, so that each key is handled once.
func (d *decoder) appendEntries(list []entry, taken map[string]bool, mapping *yaml.Node, path string) []entry {
	var merge entry
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := follow(pair[0])
		e := entry{key: key.Value, line: pair[0].Line, value: pair[1]}
		switch first, repeated := lines[e.key]; {
		case key.Kind != yaml.ScalarNode:
			d.refuse(e.line, path, describe(key)+" cannot be a key", "if this is a template, fill it in first")
			continue
		case repeated:
			if !d.gaveUp() {
				d.refuse(e.line, path, fmt.Sprintf("the key %s is repeated from line %d", finding.Quote(e.key), first),
					`remove one, or put "---" between two documents`)
			}
			continue
		case key.Tag == "!!merge":
			merge = e
		case !taken[e.key]:
			taken[e.key] = true
			list = append(list, e)
		}
		lines[e.key] = e.line
	}
	if merge.value == nil {
		return list
	}
	sources := []*yaml.Node{merge.value}
	if several := follow(merge.value); several.Kind == yaml.SequenceNode {
		sources = several.Content
	}
	for _, source := range sources {
		if source = follow(source); source.Kind == yaml.MappingNode {
			list = d.appendEntries(list, taken, source, path)
		} else {
			d.refuse(merge.line, path, describe(source)+" cannot be merged", "give << an alias of a block of keys")
		}
	}
	return list
}

// lookUp returns a key's value and line, or an empty node and the given line.
func lookUp(entries []entry, key string, otherwise int) (*yaml.Node, int) {
	for _, e := range entries {
		if e.key == key {
			return follow(e.value), e.line
		}
	}
	return &yaml.Node{}, otherwise
}
