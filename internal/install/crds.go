package install

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"
	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
)

// crdFiles are each named GROUP_RESOURCE.yaml.
//
//go:embed crds/*.yaml
var crdFiles embed.FS

var crdResource = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

func (i installer) crds(ctx context.Context, installed []metav1.PartialObjectMetadata) error {
	files, err := crdFiles.ReadDir("crds")
	if err != nil {
		return err
	}
	wanted := sets.New[schema.GroupResource]()
	group, groupCtx := errgroup.WithContext(ctx)
	for _, file := range files {
		resource := resourceOf(file.Name())
		if !i.wants(resource) {
			continue
		}
		wanted.Insert(resource)

		group.Go(func() error {
			data, err := crdFiles.ReadFile(path.Join("crds", file.Name()))
			if err != nil {
				return err
			}
			source := hash(data)
			if slices.ContainsFunc(installed, func(crd metav1.PartialObjectMetadata) bool {
				return crd.Name == resource.String() && crd.Annotations[sourceAnnotation] == source
			}) {
				return nil
			}
			crd := &unstructured.Unstructured{}
			if err := yaml.Unmarshal(data, crd); err != nil {
				return fmt.Errorf("reading %s: %w", file.Name(), err)
			}
			delete(crd.Object, "status")
			crd.SetAnnotations(map[string]string{sourceAnnotation: source})
			return i.apply(groupCtx, crdResource, crd)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return i.awaitServed(ctx, wanted)
}

func (o Options) wants(resource schema.GroupResource) bool {
	return (resource.Group != simv1.GroupVersion.Group || o.Simulated) && (!o.WithoutClusterAPI || !isClusterAPI(resource))
}

// CRDNames lists the CRDs that Ensure installs.
func (o Options) CRDNames() (names []string) {
	// The folder is embedded.
	files, _ := crdFiles.ReadDir("crds")
	for _, file := range files {
		if resource := resourceOf(file.Name()); o.wants(resource) {
			names = append(names, resource.String())
		}
	}
	return names
}

func resourceOf(file string) (resource schema.GroupResource) {
	resource.Group, resource.Resource, _ = strings.Cut(strings.TrimSuffix(file, ".yaml"), "_")
	return resource
}

// isClusterAPI tells Cluster API's own kinds from those of the local provider.
func isClusterAPI(resource schema.GroupResource) bool {
	return strings.HasSuffix(resource.Group, clusterv1.GroupVersion.Group) && resource.Group != localv1.GroupVersion.Group
}

// isBuiltIn reports whether Slipway brings a CRD of this name along.
func isBuiltIn(crd string) bool {
	resource := schema.ParseGroupResource(crd)
	_, err := fs.Stat(crdFiles, "crds/"+resource.Group+"_"+resource.Resource+".yaml")
	return err == nil
}

// awaitServed asks discovery, since that is where the controllers will look.
func (i installer) awaitServed(ctx context.Context, missing sets.Set[schema.GroupResource]) error {
	err := wait.PollUntilContextTimeout(ctx, pollEvery, servedTimeout, true, func(context.Context) (bool, error) {
		// An error leaves some groups out, which is what this waits on anyway.
		_, lists, _ := i.discovery.ServerGroupsAndResources()
		for _, list := range lists {
			version, _ := schema.ParseGroupVersion(list.GroupVersion)
			for _, resource := range list.APIResources {
				missing.Delete(schema.GroupResource{Group: version.Group, Resource: resource.Name})
			}
		}
		return missing.Len() == 0, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for %v to be served: %w", missing.UnsortedList(), err)
	}
	return nil
}
