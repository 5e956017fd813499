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
	origin
	findings finding.List
}

func newDecoder(from source, document *yaml.Node) *decoder {
	return &decoder{origin: origin{source: from, lines: map[string]int{"": document.Line}, unread: map[string]bool{}}}
}

func (d *decoder) refuse(line int, path, problem, cure string) {
	if d.gaveUp() {
		return
	}
	d.findings = append(d.findings, v1.Finding{
		Severity: v1.SeverityError, File: d.file, Line: int32(line), Field: path, Problem: problem, Cure: cure,
	})
	if d.gaveUp() {
		// The rest of the document stays unread, so nothing more can be said of it.
		d.unread[""] = true
	}
}

func (d *decoder) gaveUp() bool { return len(d.findings) >= maxFindings }

// refuseValue reports a value that leaves its field unset.
func (d *decoder) refuseValue(path, problem, cure string) {
	d.unread[path] = true
	d.refuse(d.lines[path], path, problem, cure)
}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, path string) {
	node = follow(node)
	if isNull(node) || d.gaveUp() {
		return
	}
	if !strings.HasPrefix(node.Tag, "!!") || node.Tag == "!!binary" {
		d.refuseValue(path, "the YAML tag "+finding.Quote(node.Tag)+" is not supported", "write the value itself, in quotes if it starts with !")
		return
	}
	if into.Type() == freeFormType {
		d.decodeFreeForm(node, into, path)
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		value, before := reflect.New(into.Type().Elem()), len(d.findings)
		d.decode(node, value.Elem(), path)
		if value.Elem().Kind() == reflect.Struct || len(d.findings) == before {
			into.Set(value)
		}
	case reflect.Struct:
		d.decodeStruct(node, into, path)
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
	if node.Kind != yaml.MappingNode {
		d.expect(node, yaml.MappingNode, path, "write keys below it: "+finding.Choices(keysOf(fields, path)))
		return
	}
	for _, e := range d.entries(node, path) {
		child := finding.Join(path, e.key)
		field, known := fields[e.key]
		switch {
		case d.gaveUp():
			return
		case !known:
			d.refuseKey(e, keysOf(fields, path), path)
		case !slices.Contains(serverFields, child):
			d.lines[child] = e.line
			d.decode(e.value, field, child)
		}
	}
}

// refuseKey reports an unknown key, and keeps the one that was likely meant
// from also being reported as missing.
func (d *decoder) refuseKey(e entry, known []string, path string) {
	d.refuse(e.line, path, "unknown key "+finding.Quote(e.key), finding.Pick(e.key, known))
	if meant := finding.Nearest(e.key, known); meant != "" {
		d.unread[finding.Join(path, meant)] = true
	}
}

func (d *decoder) decodeMap(node *yaml.Node, into reflect.Value, path string) {
	entries := d.entries(node, path)
	if !d.fits(len(entries), path) {
		return
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, e := range entries {
		child, value := finding.Join(path, e.key), reflect.New(into.Type().Elem()).Elem()
		d.lines[child] = e.line
		d.decode(e.value, value, child)
		into.SetMapIndex(reflect.ValueOf(e.key), value)
	}
}

func (d *decoder) decodeList(node *yaml.Node, into reflect.Value, path string) {
	if !d.fits(len(node.Content), path) {
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		child := finding.Element(path, i)
		d.lines[child] = item.Line
		d.decode(item, into.Index(i), child)
	}
}

func (d *decoder) fits(entries int, path string) bool {
	if entries > maxEntries {
		d.refuseValue(path, fmt.Sprintf("there are %d entries", entries), "use far fewer")
	}
	return entries <= maxEntries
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
	case reflect.Int32, reflect.Int64:
		number, err := strconv.ParseInt(text, 10, into.Type().Bits())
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
