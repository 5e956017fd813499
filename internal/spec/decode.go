package spec

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// serverFields are written by the API server or the manager. They are passed
// over, so that the output of "get -o yaml" can be applied again.
var serverFields = []string{
	"status",
	"metadata.creationTimestamp", "metadata.deletionGracePeriodSeconds", "metadata.deletionTimestamp",
	"metadata.finalizers", "metadata.generateName", "metadata.generation", "metadata.managedFields",
	"metadata.ownerReferences", "metadata.resourceVersion", "metadata.selfLink", "metadata.uid",
}

// decoder fills a typed object from one document. Unlike the YAML and JSON
// libraries' own decoding, it lets the field's type decide what a value means,
// and keeps every field's line.
type decoder struct {
	source
	lines    map[string]int
	unread   []string
	findings finding.List
}

func (d *decoder) refuse(line int, path, problem, cure string) {
	if len(d.findings) < maxFindings {
		d.findings = append(d.findings, v1.Finding{
			Severity: v1.SeverityError, File: d.file, Line: int32(line), Field: path, Problem: problem, Cure: cure,
		})
	}
}

// refuseValue reports a value that leaves its field unset.
func (d *decoder) refuseValue(path, problem, cure string) {
	d.unread = append(d.unread, path)
	d.refuse(d.lines[path], path, problem, cure)
}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, path string) {
	node = follow(node)
	if isNull(node) {
		return
	}
	if !strings.HasPrefix(node.Tag, "!!") || node.Tag == "!!binary" {
		d.refuseValue(path, "the YAML tag "+finding.Quote(node.Tag)+" is not supported", "write the value itself, in quotes if it starts with !")
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		value, refused := reflect.New(into.Type().Elem()), len(d.unread)
		d.decode(node, value.Elem(), path)
		if value.Elem().Kind() == reflect.Struct || len(d.unread) == refused {
			into.Set(value)
		}
	case reflect.Struct:
		if d.expect(node, yaml.MappingNode, path, "write keys below it: "+finding.Choices(keysOf(fieldsOf(into), path))) {
			d.decodeStruct(node, into, path)
		}
	case reflect.Map:
		if d.expect(node, yaml.MappingNode, path, "write key: value pairs below it") {
			d.decodeMap(node, into, path)
		}
	case reflect.Slice:
		if d.expect(node, yaml.SequenceNode, path, `write a list, with "- " before each item`) {
			d.decodeList(node, into, path)
		}
	default:
		if d.expect(node, yaml.ScalarNode, path, "write a single value") {
			d.decodeScalar(node, into, path)
		}
	}
}

func (d *decoder) expect(node *yaml.Node, kind yaml.Kind, path, cure string) bool {
	if node.Kind != kind {
		d.refuseValue(path, describe(node)+" does not belong here", cure)
	}
	return node.Kind == kind
}

func (d *decoder) decodeStruct(node *yaml.Node, into reflect.Value, path string) {
	fields := fieldsOf(into)
	for _, e := range d.entries(node, path) {
		child := finding.Join(path, e.key)
		field, known := fields[e.key]
		switch {
		case !known:
			d.refuse(e.line, path, "unknown key "+finding.Quote(e.key), finding.Pick(e.key, keysOf(fields, path)))
			d.excuseMeant(e.key, fields, path)
		case !slices.Contains(serverFields, child):
			d.lines[child] = e.line
			d.decode(e.value, field, child)
		}
	}
}

// excuseMeant keeps a misspelt key from also being reported as missing.
func (d *decoder) excuseMeant(key string, fields map[string]reflect.Value, path string) {
	if meant := finding.Nearest(key, keysOf(fields, path)); meant != "" {
		d.unread = append(d.unread, finding.Join(path, meant))
	}
}

func (d *decoder) decodeMap(node *yaml.Node, into reflect.Value, path string) {
	into.Set(reflect.MakeMap(into.Type()))
	for _, e := range d.entries(node, path) {
		child, value := finding.Join(path, e.key), reflect.New(into.Type().Elem()).Elem()
		d.lines[child] = e.line
		d.decode(e.value, value, child)
		into.SetMapIndex(reflect.ValueOf(e.key), value)
	}
}

func (d *decoder) decodeList(node *yaml.Node, into reflect.Value, path string) {
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		child := finding.Element(path, i)
		d.lines[child] = item.Line
		d.decode(item, into.Index(i), child)
	}
}

// wholeNumber leaves out 010, which some YAML readers take as eight.
var wholeNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)$`)

func (d *decoder) decodeScalar(node *yaml.Node, into reflect.Value, path string) {
	text := node.Value
	switch into.Kind() {
	case reflect.Bool:
		isTrue := strings.EqualFold(text, "true")
		if !isTrue && !strings.EqualFold(text, "false") {
			d.refuseValue(path, finding.Quote(text)+" is not true or false", "write true or false")
		}
		into.SetBool(isTrue)
	case reflect.Int32:
		number, err := strconv.ParseInt(text, 10, 32)
		switch {
		case !wholeNumber.MatchString(text):
			d.refuseValue(path, finding.Quote(text)+" is not a whole number", "write plain digits, such as 3")
		case err != nil:
			d.refuseValue(path, finding.Quote(text)+" is too large", "write a smaller number")
		}
		into.SetInt(number)
	case reflect.String:
		if d.fromAPI && node.Tag != "!!str" {
			d.refuseValue(path, text+" arrived without quotes, and may not be what was typed",
				`send a string: put it in quotes, as in "1.30", and give a size its unit, as in "4Gi"`)
			return
		}
		into.SetString(text)
	default:
		panic(fmt.Sprintf("spec: field %s has type %s, which the reader does not handle", path, into.Type()))
	}
}

type entry struct {
	key   string
	line  int
	value *yaml.Node
}

// entries lists a mapping's keys, with those merged in by "<<" last.
func (d *decoder) entries(mapping *yaml.Node, path string) []entry {
	var own, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := follow(pair[0])
		e := entry{key: key.Value, line: pair[0].Line, value: pair[1]}
		if first, repeated := lines[e.key]; repeated {
			d.refuse(e.line, path, fmt.Sprintf("the key %s is repeated from line %d", finding.Quote(e.key), first),
				`remove one, or put "---" between two documents`)
			continue
		}
		lines[e.key] = e.line
		switch {
		case key.Kind != yaml.ScalarNode:
			d.refuse(e.line, path, describe(key)+" cannot be a key", "if this is a template, fill it in first")
		case key.Tag == "!!merge":
			merged = d.merge(e, path)
		default:
			own = append(own, e)
		}
	}
	for _, e := range merged {
		if _, overridden := lines[e.key]; !overridden {
			lines[e.key] = e.line
			own = append(own, e)
		}
	}
	return own
}

func (d *decoder) merge(e entry, path string) []entry {
	sources := []*yaml.Node{e.value}
	if list := follow(e.value); list.Kind == yaml.SequenceNode {
		sources = list.Content
	}
	var merged []entry
	for _, source := range sources {
		if source = follow(source); source.Kind == yaml.MappingNode {
			merged = append(merged, d.entries(source, path)...)
		} else {
			d.refuse(e.line, path, describe(source)+" cannot be merged", "give << an alias of a block of keys")
		}
	}
	return merged
}

// fieldsOf maps a struct's JSON keys to its fields, inlined ones included.
func fieldsOf(object reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range object.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
			fields[key] = value
		} else {
			maps.Copy(fields, fieldsOf(value))
		}
	}
	return fields
}

// keysOf lists the keys that a user may write at path.
func keysOf(fields map[string]reflect.Value, path string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool {
		return slices.Contains(serverFields, finding.Join(path, key))
	})
}
