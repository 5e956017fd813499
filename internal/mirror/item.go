// Package mirror copies images and artifacts between registries and bundles.
// Package inventory says which.
package mirror

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/slipway-k8s/slipway/internal/egress"
)

// Kind says what an item is for.
type Kind string

// The kinds.
const (
	Image Kind = "image"
	Chart Kind = "chart"
	// Manifest is an add-on's YAML, and Release that of a provider.
	Manifest Kind = "manifest"
	Release  Kind = "release"
	// Answer is what one release's kubeadm says that its images are.
	Answer Kind = "kubeadm-list"
)

// Item is one thing that a mirror holds.
type Item struct {
	Kind Kind `json:"kind"`
	// Name is HOST/PATH at its origin, with a tag, a digest or both.
	Name string `json:"name"`
	// For says who needs it.
	For []string `json:"for,omitempty"`
	// Content is set for what no registry has yet.
	Content *Artifact `json:"-"`
}

// NewItem spells a reference out, as containerd does.
func NewItem(kind Kind, reference, neededBy string) (Item, error) {
	repository, tag, digest := split(egress.FullName(reference))
	if tag+digest == "" {
		tag = "latest"
	}
	item := Item{Kind: kind, Name: join(repository, tag, digest), For: []string{neededBy}}
	if _, err := name.ParseReference(item.Name); err != nil || repository != strings.ToLower(repository) ||
		slices.ContainsFunc(strings.Split(repository, "/"), func(part string) bool { return strings.Trim(part, ".") == "" }) {
		return item, fmt.Errorf("%q is not a name that a registry can have", reference)
	}
	return item, nil
}

// In returns the item's name in a mirror. Only images have a place in the flat layout.
func (i Item) In(mirror egress.Settings) string {
	mirror.Flat = mirror.Flat && i.Kind == Image
	return mirror.Image(i.Name)
}

func split(reference string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository, tag = repository[:colon], repository[colon+1:]
	}
	return repository, tag, digest
}

func join(repository, tag, digest string) string {
	if tag != "" {
		repository += ":" + tag
	}
	if digest != "" {
		repository += "@" + digest
	}
	return repository
}

func repositoryOf(reference string) string {
	repository, _, _ := split(reference)
	return repository
}

// Merge sorts items, and makes one of those with one name.
func Merge(items []Item) (merged []Item) {
	for _, item := range slices.SortedStableFunc(slices.Values(items), func(a, b Item) int { return cmp.Compare(a.Name, b.Name) }) {
		if len(merged) == 0 || merged[len(merged)-1].Name != item.Name {
			merged = append(merged, Item{Kind: item.Kind, Name: item.Name})
		}
		last := &merged[len(merged)-1]
		last.For, last.Content = slices.Compact(slices.Sorted(slices.Values(slices.Concat(last.For, item.For)))), cmp.Or(last.Content, item.Content)
	}
	return merged
}

// Clash names two items from different places that would have one tag in a mirror, or returns nil.
func Clash(items []Item, mirror egress.Settings) error {
	origins := map[string]string{}
	for _, item := range items {
		repository, tag, _ := split(item.In(mirror))
		target, origin := join(repository, tag, ""), repositoryOf(item.Name)
		if other, taken := origins[target]; taken && other != origin && tag != "" {
			return fmt.Errorf("%s and %s would both be %s; use the nested layout", other, origin, target)
		}
		origins[target] = origin
	}
	return nil
}
