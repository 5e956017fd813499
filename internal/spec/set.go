// Package spec reads, defaults and validates the documents that users write.
// It is pure: the CLI, the admission webhook and the controller all call it,
// and get the same answers.
package spec

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// Object is a Site, a NodeImage or a ManagedCluster.
type Object interface {
	metav1.Object
	runtime.Object
}

// Set is a group of documents that are judged together.
type Set struct {
	Sites    []*v1.Site
	Images   []*v1.NodeImage
	Clusters []*v1.ManagedCluster

	origins map[v1.ObjectRef]origin
}

// origin remembers where a document was read.
type origin struct {
	file string
	// lines maps a field's path to its line; the empty path is the document.
	lines map[string]int
	// unread holds the fields whose values the reader refused.
	unread []string
}

// Add puts an object in the set.
func (s *Set) Add(object Object) {
	switch object := object.(type) {
	case *v1.Site:
		s.Sites = append(s.Sites, object)
	case *v1.NodeImage:
		s.Images = append(s.Images, object)
	case *v1.ManagedCluster:
		s.Clusters = append(s.Clusters, object)
	}
}

// Objects returns the documents, each after those it can refer to.
func (s *Set) Objects() []Object {
	var objects []Object
	for _, site := range s.Sites {
		objects = append(objects, site)
	}
	for _, image := range s.Images {
		objects = append(objects, image)
	}
	for _, cluster := range s.Clusters {
		objects = append(objects, cluster)
	}
	return objects
}

// Ref names an object in a finding.
func Ref(object Object) v1.ObjectRef {
	ref := v1.ObjectRef{Name: object.GetName()}
	switch object.(type) {
	case *v1.Site:
		ref.Kind = v1.KindSite
	case *v1.NodeImage:
		ref.Kind = v1.KindNodeImage
	case *v1.ManagedCluster:
		ref.Kind, ref.Namespace = v1.KindManagedCluster, object.GetNamespace()
	}
	return ref
}

// Locate gives findings their file and line, and sorts them by it. It drops a
// finding about a value that the reader has already refused, since "is
// missing" would only echo "is not a number".
func (s *Set) Locate(findings finding.List) finding.List {
	located := make(finding.List, 0, len(findings))
	for _, f := range findings {
		if from, ok := s.origins[f.Object]; ok && f.Line == 0 {
			if slices.ContainsFunc(from.unread, func(field string) bool { return within(f.Field, field) }) {
				continue
			}
			f.File, f.Line = from.file, int32(from.line(f.Field))
		}
		located = append(located, f)
	}
	slices.SortStableFunc(located, func(a, b v1.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return slices.Compact(located)
}

// line finds a field's line or, for a field left out, that of its nearest parent.
func (o origin) line(field string) int {
	for field != "" {
		if line, ok := o.lines[field]; ok {
			return line
		}
		field = field[:max(0, strings.LastIndexAny(field, ".["))]
	}
	return o.lines[""]
}

func within(field, parent string) bool {
	rest, ok := strings.CutPrefix(field, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
