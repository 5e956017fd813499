package spec_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// judge validates each document that was read, on its own.
func judge(reader *spec.Reader) finding.List {
	var later finding.List
	for _, site := range reader.Set.Sites {
		spec.ValidateSite(later.About(spec.Ref(site)), site)
	}
	for _, image := range reader.Set.Images {
		spec.ValidateImage(later.About(spec.Ref(image)), image)
	}
	for _, cluster := range reader.Set.Clusters {
		spec.ValidateCluster(later.About(spec.Ref(cluster)), cluster)
	}
	return reader.With(later)
}

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// randomObject is valid, and full of text that YAML likes to take for something else.
func randomObject(random *rand.Rand) spec.Object {
	name := func() string {
		return oneOf(random, "a", "no", "null", "true", "010", "1e3", "0x1f", "2024-01-02", "a-b")
	}
	size := func() v1.MachineSize {
		return v1.MachineSize{
			CPU: oneOf(random, nil, new(2+random.Int32N(60))), Memory: oneOf(random, "", "2Gi", "4096Mi", "2.5G"), Disk: oneOf(random, "", "1Ti"),
		}
	}
	var note strings.Builder
	for range random.IntN(6) {
		note.WriteString(oneOf(random, "@abc123", `CORP\svc`, "\n", "\r", "\t", " ", "---", "# ", ": ", "~", "*a", "é😀", `"`, "'", "<<", "1.30"))
	}
	metadata := metav1.ObjectMeta{Name: name(), Labels: map[string]string{name(): name()}, Annotations: map[string]string{"a.b/note": note.String()}}
	typed := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: kind}
	}
	minor := fmt.Sprintf("%s1.%d", oneOf(random, "", "v"), 10*random.IntN(5))

	switch random.IntN(4) {
	case 0:
		return &v1.Site{TypeMeta: typed(v1.KindSite), ObjectMeta: metadata, Spec: v1.SiteSpec{
			Local: &v1.LocalSite{Egress: oneOf(random, true, false)}, AllowedNamespaces: oneOf(random, nil, []string{name()}),
		}}
	case 1:
		return &v1.NodeImage{TypeMeta: typed(v1.KindNodeImage), ObjectMeta: metadata, Spec: v1.NodeImageSpec{
			Site: name(), Ref: name() + note.String(), Version: minor + ".10", OS: "debian", Arch: oneOf(random, "", "arm64"),
		}}
	}
	metadata.Namespace = name()
	cluster := v1.ManagedClusterSpec{
		Site: name(), Version: minor, Network: v1.ClusterNetwork{Pods: oneOf(random, "", "10.0.0.0/12"), Domain: name()},
		ControlPlane: v1.ControlPlane{Replicas: oneOf(random, nil, new(1+2*random.Int32N(4))), Size: size()},
	}
	for i := range random.IntN(4) {
		cluster.NodeGroups = append(cluster.NodeGroups, v1.NodeGroup{Name: fmt.Sprint(i), Replicas: oneOf(random, nil, new(random.Int32N(3))), Size: size()})
	}
	return &v1.ManagedCluster{TypeMeta: typed(v1.KindManagedCluster), ObjectMeta: metadata, Spec: cluster}
}

func encodings(t *testing.T, object spec.Object) (asYAML, asJSON []byte) {
	t.Helper()
	asYAML, err := yaml.Marshal(object)
	require.NoError(t, err)
	asJSON, err = json.MarshalIndent(object, "", "\t")
	require.NoError(t, err)
	return asYAML, asJSON
}

func TestValidObjectsSurviveARoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		object := randomObject(random)
		asYAML, asJSON := encodings(t, object)
		var readers [3]spec.Reader
		readers[0].ReadFile("a.yaml", asYAML)
		readers[1].ReadFile("a.json", asJSON)
		readers[2].ReadObject(asJSON)
		for i := range readers {
			require.Empty(t, judge(&readers[i]), "%s", asYAML)
			require.Equal(t, []spec.Object{object}, readers[i].Set.Objects(), "%s", asYAML)
		}
	}
}

func TestDamagedFilesAreReadOrRefusedWithACure(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		asYAML, asJSON := encodings(t, randomObject(random))
		data := oneOf(random, asYAML, asYAML, asJSON)
		for range 1 + random.IntN(3) {
			at := random.IntN(len(data) + 1)
			damage := oneOf(random, "", "\n", "\t", " ", "- ", ": ", "[", "}", ",", `"`, "&a ", "*a", "<<: ", "!!", "? ", "\n---\n", "\x00", "\xff", "-9", "null")
			data = slices.Concat(data[:at], []byte(damage), data[min(len(data), at+random.IntN(8)):])
		}
		requireAnswer(t, data)
	}
}

func FuzzReadFile(f *testing.F) {
	files, err := filepath.Glob("../../examples/*/*.yaml")
	require.NoError(f, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Add(fmt.Appendf(nil, clusterObject+"\n{}", "", "1.30"))
	f.Add([]byte("kind: List\nitems:\n- &a {kind: Site, spec: {local: {egress: true}}}\n- {<<: [*a], metadata: {name: b}}\n"))
	f.Add([]byte("\xff\xfek\x00:\x00"))
	f.Fuzz(requireAnswer)
}

// requireAnswer holds what is true of any input at all.
func requireAnswer(t *testing.T, data []byte) {
	reader := spec.Reader{Namespace: "default"}
	reader.ReadFile("a.yaml", data)
	findings := judge(&reader)
	for _, f := range findings {
		require.Equal(t, "a.yaml", f.File, "%q", data)
		require.Positive(t, f.Line, "%q: %+v", data, f)
		require.NotEmpty(t, f.Problem, "%q", data)
		require.NotEmpty(t, f.Cure, "%q: %+v", data, f)
	}
	if reader.Partial {
		require.True(t, findings.Refused(), "a document was dropped without an error: %q", data)
	}
}
