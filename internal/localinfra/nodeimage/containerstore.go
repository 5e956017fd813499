package nodeimage

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/slipway-k8s/slipway/internal/localinfra/exactmode"
)

// A directory under stores/ holds these two.
const (
	storeData     = "containerd"
	storeContents = "containers.json"
)

// publish records image, and gives every image a container store that holds
// the containers of them all: during an upgrade, a node runs the other
// version's kube-proxy and CoreDNS.
//
// Stores are never changed or removed, because a machine may be being seeded
// from one. The next is a hard-linked clone, so the old costs almost nothing.
func (b *builder) publish(ctx context.Context, base string, image record) (record, error) {
	records, err := b.store.records()
	if err != nil {
		return record{}, err
	}
	at := slices.IndexFunc(records, func(r record) bool { return r.Ref == image.Ref })
	if at < 0 {
		at, records = len(records), append(records, image)
	}
	shared := sharedContainers(records)

	var closest string
	for i, r := range records {
		if r.ContainerStore != "" {
			closest = r.ContainerStore
		}
		// Where two images disagree about a name, each keeps its own. Most
		// often none do, and all share one store.
		contents := maps.Clone(shared)
		maps.Copy(contents, r.Containers)
		name := fingerprint(contents)
		if err := b.ensureContainerStore(ctx, base, name, contents, closest); err != nil {
			return record{}, fmt.Errorf("filling containerd's store: %w", err)
		}
		closest = name
		if r.ContainerStore == name {
			continue
		}
		records[i].ContainerStore = name
		if err := b.writeJSON(b.store.recordPath(r.Ref), records[i]); err != nil {
			return record{}, err
		}
	}
	return records[at], nil
}

// sharedContainers is the union of all images' containers, whatever their order.
func sharedContainers(records []record) containerSet {
	shared := containerSet{}
	for _, r := range records {
		for name, manifest := range r.Containers {
			if manifest.Digest.Hex > shared[name].Digest.Hex {
				shared[name] = manifest
			}
		}
	}
	return shared
}

// ensureContainerStore makes the store called name, starting from the one called parent, if any.
func (b *builder) ensureContainerStore(ctx context.Context, base, name string, contents containerSet, parent string) error {
	return b.ensureDir(b.store.path("stores", name), func(staged string) error {
		data := filepath.Join(staged, storeData)
		missing := maps.Clone(contents)
		if from := b.store.path("stores", parent); parent != "" && exists(from) {
			var present containerSet
			if err := readJSON(filepath.Join(from, storeContents), &present); err != nil {
				return err
			}
			maps.DeleteFunc(missing, func(name string, m v1.Descriptor) bool { return present[name].Digest == m.Digest })
			if err := cloneContainerStore(filepath.Join(from, storeData), data); err != nil {
				return err
			}
		}
		if err := exactmode.MkdirAll(data); err != nil {
			return err
		}
		if len(missing) > 0 {
			b.progress("Unpacking %d container images", len(missing))
			if err := b.store.importContainers(ctx, base, data, missing); err != nil {
				return err
			}
		}
		return b.writeJSON(filepath.Join(staged, storeContents), contents)
	})
}
