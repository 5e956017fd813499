package console

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// documentOf writes a cluster as its file would have it.
func documentOf(cluster *v1.ManagedCluster) (string, error) {
	text, err := yaml.Marshal(v1.ManagedCluster{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.KindManagedCluster},
		ObjectMeta: metav1.ObjectMeta{Name: cluster.Name, Namespace: cluster.Namespace, Labels: cluster.Labels},
		Spec:       cluster.Spec,
	})
	return string(text), err
}

// line is one of a document. Change is "added", "removed" or empty.
type line struct{ Text, Change string }

// compare returns the lines of a document, with those that an edit took out.
func compare(before, after string) (lines []line) {
	old, current := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	add := func(texts []string, change string) {
		for _, text := range texts {
			lines = append(lines, line{text, change})
		}
	}
	for _, span := range difflib.NewMatcher(old, current).GetOpCodes() {
		if span.Tag == 'e' {
			add(current[span.J1:span.J2], "")
		} else {
			add(old[span.I1:span.I2], "removed")
			add(current[span.J1:span.J2], "added")
		}
	}
	return lines
}
