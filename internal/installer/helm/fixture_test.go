package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/installer"
)

const serveArgument = "serve-one-job"

// TestMain lets the test binary be the installer's process.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != serveArgument {
		os.Exit(m.Run())
	}
	err := Serve(os.Stdin, os.Stdout, func() {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(1)
		}()
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func processes(environment ...string) *installer.Processes {
	return installer.New(func() *exec.Cmd {
		cmd := exec.CommandContext(context.Background(), os.Args[0], serveArgument)
		cmd.Env = append([]string{"HOME=/nonexistent"}, environment...)
		return cmd
	})
}

// files are a chart's, by their path in it.
type files map[string]string

const chartHead = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"

// pack adds the Chart.yaml of shop 1.0.0, if there is none.
func pack(t *testing.T, content files) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	write := func(name, text string) {
		require.NoError(t, entries.WriteHeader(&tar.Header{Name: "shop/" + name, Mode: 0o644, Size: int64(len(text))}))
		_, err := io.WriteString(entries, text)
		require.NoError(t, err)
	}
	if content["Chart.yaml"] == "" {
		write("Chart.yaml", chartHead)
	}
	for name, text := range content {
		write(name, text)
	}
	require.NoError(t, entries.Close())
	require.NoError(t, zipped.Close())
	return archive.Bytes()
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func configMap(name, value string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n  value: %s\n", name, value)
}

func newJob() installer.Job {
	return installer.Job{Action: installer.Check, Kubernetes: "1.34.3", Addon: v1.ClusterAddonSpec{Name: "shop", Namespace: "market"}}
}

// chartJob has its chart fetched already. Its repository only makes each chart another one.
func chartJob(t *testing.T, content files) installer.Job {
	t.Helper()
	job := newJob()
	job.Fetched = pack(t, content)
	job.Addon.Chart = &v1.Chart{Repository: "unused:" + checksum(job.Fetched), Name: "shop", Version: "1.0.0"}
	return job
}

func manifestJob(content string) installer.Job {
	job := newJob()
	job.Addon.Manifest = &v1.Manifest{Content: content}
	return job
}

func raw(t *testing.T, text string) *runtime.RawExtension {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	return &runtime.RawExtension{Raw: data}
}

func mustPass(t *testing.T, job installer.Job) installer.Result {
	t.Helper()
	result := Do(t.Context(), job)
	require.Nil(t, result.Failure)
	return result
}

func mustFail(t *testing.T, job installer.Job) *installer.Failure {
	t.Helper()
	failure := Do(t.Context(), job).Failure
	require.NotNil(t, failure)
	require.NotEmpty(t, failure.Cure)
	return failure
}

// rendered returns what a job's release would have.
func rendered(t *testing.T, job installer.Job) objects {
	t.Helper()
	w := &work{Job: job}
	from, err := w.load(t.Context())
	require.NoError(t, err)
	text, err := w.render(t.Context(), from)
	require.NoError(t, err)
	all, err := parse([]byte(text))
	require.NoError(t, err)
	return all
}
