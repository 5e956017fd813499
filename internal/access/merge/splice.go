package merge

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/tools/clientcmd"
	kubeyaml "sigs.k8s.io/yaml"
)

var errUnusual = errors.New("it is laid out in a way that merging would damage; leave out --merge, and add the printed kubeconfig yourself")

// splice edits the parser's tree, because client-go would drop comments and keys that it does not know.
func splice(old, entries []byte, makeCurrent bool) ([]byte, error) {
	var document, added yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(old))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		// There are only comments, or nothing.
		return splice(append(slices.Clip(old), "\napiVersion: v1\nkind: Config\n"...), entries, makeCurrent)
	} else if err != nil || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return nil, errUnusual
	}
	if err := yaml.Unmarshal(entries, &added); err != nil {
		return nil, err
	}
	into, from := document.Content[0], added.Content[0]
	if into.Kind != yaml.MappingNode || valueOf(into, "<<") != nil {
		return nil, errUnusual
	}
	for _, key := range []string{"clusters", "contexts", "users"} {
		if err := putEntry(slot(into, key), valueOf(from, key).Content[0]); err != nil {
			return nil, err
		}
	}
	if makeCurrent {
		slot(into, "current-context").SetString(valueOf(from, "current-context").Value)
	}
	return encode(&document, json.Valid(old))
}

func putEntry(list, entry *yaml.Node) error {
	if list.Kind == yaml.AliasNode || list.Anchor != "" {
		return errUnusual
	}
	if len(list.Content) == 0 {
		list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "", "", 0
	}
	for _, other := range list.Content {
		if name := valueOf(other, "name"); name != nil && name.Value == valueOf(entry, "name").Value {
			other.Content = entry.Content
			return nil
		}
	}
	list.Content = append(list.Content, entry)
	return nil
}

func encode(document *yaml.Node, asJSON bool) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, errUnusual
	}
	if _, err := clientcmd.Load(out.Bytes()); err != nil {
		return nil, errUnusual
	}
	if asJSON {
		return kubeyaml.YAMLToJSON(out.Bytes())
	}
	return out.Bytes(), nil
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// slot returns a key's value, adding the key if it has to.
func slot(mapping *yaml.Node, key string) *yaml.Node {
	if value := valueOf(mapping, key); value != nil {
		return value
	}
	value := &yaml.Node{}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}
