package spec

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

var (
	kinds    = []string{v1.KindSite, v1.KindNodeImage, v1.KindClusterTemplate, v1.KindManagedCluster, v1.KindStack}
	listKeys = []string{"apiVersion", "items", "kind", "metadata"}
)

// Reader gathers documents into a Set. It reads on after a mistake, so that
// one run reports them all.
type Reader struct {
	// Namespace is given to a cluster that names none.
	Namespace string
	// OnlyNamespace refuses a cluster that names any other.
	OnlyNamespace bool

	Set      Set
	Findings finding.List
	// Partial is set when a whole document could not be read, so that a
	// reference to it would wrongly look broken.
	Partial bool

	origins map[v1.ObjectRef]origin
	// stopped is set once a limit on the whole run is reached.
	stopped bool
}

// ReadFile reads YAML or JSON that a person wrote. Each value means what was
// typed: 1.30 is not 1.3, and no is not false.
func (r *Reader) ReadFile(name string, data []byte) {
	r.read(source{file: name}, data)
}

// ReadObject reads one object that came through the Kubernetes API. The
// client has parsed its file by then, so a number in place of text is refused:
// what was typed is lost.
func (r *Reader) ReadObject(data []byte) {
	r.read(source{fromAPI: true}, data)
}

type source struct {
	file    string
	fromAPI bool
}

func (r *Reader) read(from source, data []byte) {
	if r.stopped {
		return
	}
	size := expansion{left: maxValues}
	found := parse(data, func(document *yaml.Node) bool {
		if found := size.check(document, 0); found != nil {
			r.skip(from, found)
			return false
		}
		r.readDocument(from, document)
		return !r.stopped
	})
	if found != nil {
		r.skip(from, found)
	}
}

// parse passes each of a file's documents to read, for as long as that returns true.
func parse(data []byte, read func(*yaml.Node) bool) *flaw {
	if len(data) > MaxFileSize {
		return &flaw{1, "the file is larger than 4 MiB", "split it, or check that this is the file you meant"}
	}
	text, badLine := toUTF8(data)
	if badLine > 0 {
		return &flaw{badLine, "this line is not UTF-8 or UTF-16 text", "save the file as UTF-8"}
	}
	if !jsonStart.Match(text) {
		return parseYAML(text, read)
	}
	notJSON := checkJSON(text)
	if notJSON == nil {
		return parseJSON(text, read)
	}
	// It may still be YAML: JSON with comments, or with "---" between objects.
	notYAML := parseYAML(text, read)
	if notYAML == nil || bytes.Contains(text, []byte("\n---")) {
		return notYAML
	}
	return notJSON
}

func (r *Reader) readDocument(from source, node *yaml.Node) {
	node = follow(node)
	if isNull(node) || r.stopped {
		return
	}
	if node.Kind != yaml.MappingNode {
		r.skip(from, &flaw{node.Line, "the document is " + describe(node) + ", not an object", "start it with apiVersion: " + v1.GroupVersion.String()})
		return
	}
	// Mistakes among an object's keys are found again when it is decoded.
	top := newDecoder(from, node)
	entries := top.entries(node, "")
	kind, line := lookUp(entries, "kind", node.Line)
	switch object := New(kind.Value); {
	case object != nil:
		r.readObject(newDecoder(from, node), node, object)
	case kind.Value == "List":
		r.readList(top, entries)
	case kind.Value != "":
		r.skip(from, &flaw{line, "Slipway does not read the kind " + finding.Quote(kind.Value), finding.Pick(kind.Value, kinds)})
	default:
		r.skip(from, noKind(entries, line))
	}
}

func noKind(entries []entry, line int) *flaw {
	for _, e := range entries {
		if e.key != "kind" && strings.EqualFold(e.key, "kind") {
			return &flaw{e.line, "unknown key " + finding.Quote(e.key), `write "kind"`}
		}
	}
	return &flaw{line, "the document has no kind", "add kind, one of: " + finding.Choices(kinds)}
}

// readList reads what "get -o yaml" prints.
func (r *Reader) readList(d *decoder, entries []entry) {
	for _, e := range entries {
		if !slices.Contains(listKeys, e.key) && !d.gaveUp() {
			d.refuseKey(e, listKeys, "")
		}
	}
	items, line := lookUp(entries, "items", d.lines[""])
	if items.Kind != yaml.SequenceNode && !d.unread["items"] {
		d.refuse(line, "", "the List has no items", "list its objects under items")
	}
	// A repeated or misspelt key may hold more objects.
	r.Partial = r.Partial || len(d.findings) > 0
	r.report(d.findings...)
	if items.Kind == yaml.SequenceNode {
		for _, item := range items.Content {
			r.readDocument(d.source, item)
		}
	}
}

func (r *Reader) readObject(d *decoder, node *yaml.Node, object Object) {
	fields := reflect.ValueOf(object).Elem()
	d.decode(node, fields, "")
	if version := fields.FieldByName("APIVersion").String(); version != v1.GroupVersion.String() && !d.isUnread("apiVersion") {
		problem := finding.Quote(version) + " is not Slipway's API"
		if version == "" {
			problem = "the document has no apiVersion"
		}
		d.refuse(d.line("apiVersion"), "apiVersion", problem, "write apiVersion: "+v1.GroupVersion.String())
	}
	if !IsNamespaced(Ref(object).Kind) {
		// kubectl ignores it too, and kustomize adds it to kinds it does not know.
		object.SetNamespace("")
	} else if namespace := object.GetNamespace(); r.OnlyNamespace && namespace != "" && namespace != r.Namespace {
		d.refuse(d.line("metadata.namespace"), "metadata.namespace",
			fmt.Sprintf("the document is in namespace %s, and the request is for %s", finding.Quote(namespace), finding.Quote(r.Namespace)),
			"make the two agree")
		object.SetNamespace(r.Namespace)
	} else {
		object.SetNamespace(cmp.Or(namespace, r.Namespace))
	}
	r.keep(object, d)
}

func (r *Reader) keep(object Object, d *decoder) {
	ref := Ref(object)
	if length := max(len(ref.Name), len(ref.Namespace)); length > maxName {
		r.skip(d.source, &flaw{d.line("metadata.name"), fmt.Sprintf("the name or namespace is %d characters long", length), "use a short one"})
		return
	}
	// What refers to a document without a name cannot find it.
	r.Partial = r.Partial || ref.Name == ""

	first, repeated := r.origins[ref]
	switch {
	case repeated && ref.Name == "":
		d.refuse(d.line("metadata.name"), "metadata.name", "a name is required", nameCure)
	case repeated:
		d.refuse(d.line("metadata.name"), "metadata.name",
			fmt.Sprintf("%s %s is also at %s:%d", ref.Kind, finding.Quote(ref.Name), first.file, first.line("metadata.name")), "remove or rename one of them")
	case len(r.origins) == MaxDocuments:
		r.skip(d.source, &flaw{d.lines[""], fmt.Sprintf("there are more than %d documents", MaxDocuments), "give fewer at a time"})
		r.stopped = true
	default:
		if r.origins == nil {
			r.origins = map[v1.ObjectRef]origin{}
		}
		r.origins[ref] = d.origin
		r.Set.Add(object)
	}
	for i := range d.findings {
		d.findings[i].Object = ref
	}
	r.report(d.findings...)
}

// skip reports input that cannot be read at all.
func (r *Reader) skip(from source, f *flaw) {
	r.Partial = true
	r.report(v1.Finding{Severity: v1.SeverityError, File: from.file, Line: int32(f.line), Problem: f.problem, Cure: f.cure})
}

// report adds findings, and says so where they make the reader give up.
func (r *Reader) report(findings ...v1.Finding) {
	if r.stopped {
		return
	}
	if r.Findings = append(r.Findings, findings...); len(r.Findings) >= maxFindings {
		r.Partial, r.stopped = true, true
		last := r.Findings[len(r.Findings)-1]
		r.Findings = append(r.Findings, v1.Finding{
			Severity: v1.SeverityWarning, File: last.File, Line: last.Line,
			Problem: fmt.Sprintf("reading stopped here, after %d errors", len(r.Findings)), Cure: "fix these, and run the command again",
		})
	}
}
