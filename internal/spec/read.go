package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// Limits on input.
const (
	// MaxFileSize is the size in bytes of the largest file that is read.
	MaxFileSize = 4 << 20
	// MaxDocuments is the number of documents that one run takes.
	MaxDocuments = 2000
	// maxValues bounds one file once its aliases are expanded.
	maxValues = 1_000_000
	// maxFindings bounds what the reader says about files that are far off.
	maxFindings = 200
)

var kinds = []string{v1.KindSite, v1.KindNodeImage, v1.KindManagedCluster}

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
	if len(data) > MaxFileSize {
		r.skip(from, 1, "the file is larger than 4 MiB", "split it, or check that this is the file you meant")
		return
	}
	text, badLine := toUTF8(data)
	if badLine > 0 {
		r.skip(from, badLine, "this line is not UTF-8 or UTF-16 text", "save the file as UTF-8")
		return
	}
	size := expansion{left: maxValues}
	documents := yaml.NewDecoder(bytes.NewReader(jsonToList(text)))
	for len(r.Findings) < maxFindings {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			r.syntaxError(from, text, err)
			return
		}
		if at := size.exceededAt(&document); at != nil {
			r.skip(from, at.Line, "with its aliases expanded, the file is endless or has over a million values",
				"remove the aliases that refer to themselves or to other aliases")
			return
		}
		r.readDocument(from, document.Content[0])
	}
}

func (r *Reader) readDocument(from source, node *yaml.Node) {
	node = follow(node)
	if isNull(node) || len(r.Findings) >= maxFindings {
		return
	}
	if node.Kind != yaml.MappingNode {
		r.skip(from, node.Line, "the document is "+describe(node)+", not an object", "start it with apiVersion: "+v1.GroupVersion.String())
		return
	}
	kind, line := valueOf(node, "kind")
	object := New(kind.Value)
	switch {
	case kind.Value == "List": // what "get -o yaml" prints
		items, _ := valueOf(node, "items")
		if items.Kind != yaml.SequenceNode {
			r.skip(from, line, "the List has no items", "list its objects under items")
			return
		}
		for _, item := range items.Content {
			r.readDocument(from, item)
		}
		return
	case kind.Value == "":
		r.skip(from, line, "the document has no kind", "add kind, one of: "+finding.Choices(kinds))
		return
	case object == nil:
		r.skip(from, line, "Slipway does not read the kind "+finding.Quote(kind.Value), finding.Pick(kind.Value, kinds))
		return
	}

	d := decoder{source: from, lines: map[string]int{"": node.Line}}
	d.decode(node, reflect.ValueOf(object).Elem(), "")
	if version, line := valueOf(node, "apiVersion"); version.Value != v1.GroupVersion.String() {
		d.refuse(line, "apiVersion", finding.Quote(version.Value)+" is not Slipway's API", "write apiVersion: "+v1.GroupVersion.String())
	}
	if kind.Value == v1.KindManagedCluster {
		object.SetNamespace(cmp.Or(object.GetNamespace(), r.Namespace))
		if r.OnlyNamespace && object.GetNamespace() != r.Namespace {
			d.refuse(d.lines["metadata.namespace"], "metadata.namespace",
				fmt.Sprintf("the cluster is in namespace %s, and the request is for %s", finding.Quote(object.GetNamespace()), finding.Quote(r.Namespace)),
				"make the two agree")
			object.SetNamespace(r.Namespace)
		}
	} else {
		// kubectl ignores it too, and kustomize adds it to kinds it does not know.
		object.SetNamespace("")
	}
	r.keep(object, &d)
}

func (r *Reader) keep(object Object, d *decoder) {
	ref := Ref(object)
	first, repeated := r.origins[ref]
	switch {
	case repeated:
		d.refuse(d.lines[""], "metadata.name",
			fmt.Sprintf("%s %s is also at %s:%d", ref.Kind, finding.Quote(ref.Name), first.file, first.lines[""]), "remove or rename one of them")
	case len(r.origins) == MaxDocuments:
		r.skip(d.source, d.lines[""], fmt.Sprintf("there are more than %d documents", MaxDocuments), "give fewer at a time")
	default:
		if r.origins == nil {
			r.origins = map[v1.ObjectRef]origin{}
		}
		r.origins[ref] = origin{file: d.file, lines: d.lines, unread: d.unread}
		r.Set.Add(object)
	}
	for _, f := range d.findings {
		f.Object = ref
		r.Findings = append(r.Findings, f)
	}
	r.Partial = r.Partial || len(r.Findings) >= maxFindings
}

// skip reports input that cannot be read at all.
func (r *Reader) skip(from source, line int, problem, cure string) {
	r.Partial = true
	r.Findings = append(r.Findings, v1.Finding{Severity: v1.SeverityError, File: from.file, Line: int32(line), Problem: problem, Cure: cure})
}

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	tabIndent     = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

func (r *Reader) syntaxError(from source, text []byte, err error) {
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	cure := "check the indentation, quotes and brackets on this line and those after it"
	if anchor := unknownAnchor.FindStringSubmatch(parts[2]); anchor != nil {
		line = lineAt(text, bytes.Index(text, []byte("*"+anchor[1])))
		cure = "define the anchor before its use, or quote a value that starts with *"
	} else if tab := tabIndent.FindIndex(text); tab != nil {
		line, cure = lineAt(text, tab[0]), "indent with spaces, not tabs"
	}
	r.skip(from, max(line, 1), "not valid YAML: "+parts[2], cure)
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n"))
}
