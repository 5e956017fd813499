package helm

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/crdschema"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/install"
	"github.com/slipway-k8s/slipway/internal/installer"
	"github.com/slipway-k8s/slipway/internal/mirror/inventory"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// kubeadmsImages stands in for a kubeadm. TestAClosedSite, on real nodes, has the real one.
func kubeadmsImages(_ context.Context, version string) ([]string, error) {
	return []string{"registry.k8s.io/kube-apiserver:v" + version, "registry.k8s.io/coredns/coredns:v1.12.1", "registry.k8s.io/pause:3.10"}, nil
}

// jobOf takes an add-on's real archive from $SLIPWAY_TEST_CHARTS, if that has it. Otherwise it makes one whose images are named after it.
func jobOf(t *testing.T, cluster review.Cluster, addon v1.ClusterAddonSpec) installer.Job {
	t.Helper()
	job := installer.Job{Action: installer.Check, Addon: addon, Kubernetes: cluster.Revision.Image.Version}
	name := addon.Name + ".yaml"
	if addon.Chart != nil {
		name = addon.Chart.Name + ".tgz"
	}
	tag, _, _ := strings.Cut(addon.Version(), "+")
	standIn := workload("Deployment", fmt.Sprintf("{initContainers: [{image: busybox}], containers: [{image: 'ghcr.io/team/%s:v%s'}]}", addon.Name, tag))
	var err error
	if job.Fetched, err = os.ReadFile(filepath.Join(os.Getenv("SLIPWAY_TEST_CHARTS"), name)); err == nil {
		t.Log("real:", name)
	} else if job.Fetched = []byte(standIn); addon.Chart != nil {
		job.Fetched = pack(t, files{"templates/all.yaml": standIn})
	}
	return job
}

var imageLine = regexp.MustCompile(`(?m)\bimage"?: *"?([^\s",]+)`)

// imagesIn looks at every field, also inside files, and not only where pods are expected.
func imagesIn(value any) (images []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			images = append(images, imagesIn(item)...)
		}
	case map[string]any:
		for key, inner := range value {
			text, _ := inner.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && value["encoding"] == "base64" {
				text = string(decoded)
			}
			if key == "image" && text != "" {
				images = append(images, text)
			} else if key == "content" {
				for _, match := range imageLine.FindAllStringSubmatch(text, -1) {
					images = append(images, match[1])
				}
			}
			images = append(images, imagesIn(inner)...)
		}
	}
	return images
}

// pulledByKubeadm applies kubeadm's rule: each image's last name, under the repository that it is given.
func pulledByKubeadm(t *testing.T, object *unstructured.Unstructured, version string) (images []string) {
	t.Helper()
	settings := []string{"spec", "kubeadmConfigSpec", "clusterConfiguration"}
	own, _ := kubeadmsImages(t.Context(), version)
	for _, image := range own {
		repository, _, _ := unstructured.NestedString(object.Object, append(settings, "imageRepository")...)
		if forDNS, _, _ := unstructured.NestedString(object.Object, append(settings, "dns", "imageRepository")...); forDNS != "" && strings.Contains(image, "coredns") {
			repository = forDNS
		}
		images = append(images, repository+"/"+path.Base(image))
	}
	return images
}

func exampleClusters(t *testing.T, folder, layout string) []review.Cluster {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
	require.NoError(t, err)
	reader := spec.Reader{Namespace: "default"}
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		reader.ReadFile(name, data)
	}
	reader.Set.Sites[0].Spec.Registry = &v1.Registry{Mirror: "m.example/p", Layout: layout}
	result := review.Documents(&reader.Set, review.Options{Providers: all.Providers(), Schemas: crdschema.New(install.CRDs())})
	if layout == v1.LayoutFlat && spec.IsTalos(&reader.Set.Clusters[0].Spec) {
		require.Contains(t, result.Findings.Summary(), "use a mirror with the nested layout")
		return nil
	}
	require.NotEmpty(t, result.Clusters, result.Findings.Summary())
	return result.Clusters
}

func TestEveryImageOfEveryExampleIsInTheMirrorAndOnItsList(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob("../../../examples/*")
	require.NoError(t, err)
	var seen []string
	for _, folder := range folders {
		for _, layout := range []string{v1.LayoutNested, v1.LayoutFlat} {
			for _, cluster := range exampleClusters(t, folder, layout) {
				used := usedBy(t, cluster)
				assert.Subset(t, listedFor(t, cluster), used, "%s, %s", folder, layout)
				for _, image := range used {
					assert.True(t, strings.HasPrefix(image, "m.example/p/"), image)
				}
				seen = append(seen, used...)
			}
		}
	}
	for _, part := range []string{"kube-vip", "coredns", "cilium", "csi"} {
		assert.Contains(t, strings.Join(seen, " "), part, "the walk passes over it")
	}
}

func usedBy(t *testing.T, cluster review.Cluster) (images []string) {
	t.Helper()
	objects, err := cluster.Renderer().All()
	require.NoError(t, err)
	_, addons := cluster.Addons()
	for _, addon := range addons {
		if addon.Chart != nil || addon.Manifest != nil {
			objects = append(objects, rendered(t, jobOf(t, cluster, addon))...)
		}
	}
	for _, object := range objects {
		switch {
		case object.GetKind() == "KubeadmControlPlane":
			images = append(images, pulledByKubeadm(t, object, cluster.Revision.Image.Version)...)
		case object.GetKind() == "KamajiControlPlane":
			// Kamaji tags Konnectivity's images after the minor of Kubernetes.
			for _, image := range imagesIn(object.Object) {
				images = append(images, image+":v0."+strings.Split(cluster.Revision.Image.Version, ".")[1]+".0")
			}
			continue
		case strings.HasSuffix(object.GetKind(), "MachineTemplate"):
			// Its image is a disk's.
			continue
		}
		images = append(images, imagesIn(object.Object)...)
	}
	return images
}

func listedFor(t *testing.T, cluster review.Cluster) (names []string) {
	t.Helper()
	finder := inventory.Finder{Kubeadm: kubeadmsImages, Render: func(ctx context.Context, addon v1.ClusterAddonSpec) (installer.Result, error) {
		result := Do(ctx, jobOf(t, cluster, addon))
		assert.Nil(t, result.Failure, addon.Name)
		return result, nil
	}}
	var findings finding.List
	for _, item := range finder.Cluster(t.Context(), &findings, cluster) {
		name := item.In(egress.Of(cluster.Revision))
		names = append(names, name, strings.TrimSuffix(name, ":latest"))
	}
	if asked := &cluster.Revision.Cluster; spec.IsTalos(asked) || spec.IsHosted(asked) {
		require.Len(t, findings, 1)
		require.Contains(t, findings[0].Problem, "CoreDNS", "they choose some images themselves, and the list says so")
	} else {
		require.Empty(t, findings)
	}
	return names
}
