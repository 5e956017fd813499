package local_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site/local"
)

func TestCheckImage(t *testing.T) {
	for name, test := range map[string]struct{ record, refusal string }{
		"as declared":   {`{"version": "1.34.3", "os": "debian", "arch": "amd64"}`, ""},
		"other version": {`{"version": "1.34.2", "os": "debian", "arch": "amd64"}`, "holds Kubernetes 1.34.2 on debian/amd64, and is declared to hold Kubernetes 1.34.3"},
		"other arch":    {`{"version": "1.34.3", "os": "debian", "arch": "arm64"}`, "holds Kubernetes 1.34.3 on debian/arm64"},
		"damaged":       {`{`, "the image was not checked"},
		"not built":     {"", "build it: slipway image build --site here --version 1.34.3 (with -f FILE"},
	} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			if test.record != "" {
				refs := filepath.Join(directory, "images", "refs")
				require.NoError(t, os.MkdirAll(refs, 0o700))
				require.NoError(t, os.WriteFile(filepath.Join(refs, declared().Ref+".json"), []byte(test.record), 0o600))
			}
			refusal := checkImage(t, directory, declared())
			require.Equal(t, test.refusal == "", refusal == "", refusal)
			require.Contains(t, refusal, test.refusal)
		})
	}
}

func TestBuildingAloneDoesNotCureAMadeUpRef(t *testing.T) {
	image := declared()
	image.Ref = "my-image"
	require.Contains(t, checkImage(t, t.TempDir(), image), "and use the ref that this gives")
}

func checkImage(t *testing.T, directory string, image v1.NodeImageSpec) string {
	t.Helper()
	var findings finding.List
	provider.CheckImage(t.Context(), findings.About(v1.ObjectRef{}), defaulted(v1.LocalSite{Directory: directory}), image)
	return findings.Summary()
}

func TestFromAPodTheHostIsNotChecked(t *testing.T) {
	var findings finding.List
	connection, at := local.Provider{InPod: true}.Connect(nil), defaulted(v1.LocalSite{Directory: t.TempDir()})
	require.NoError(t, connection.Reach(t.Context()))
	connection.CheckSite(t.Context(), findings.About(v1.ObjectRef{}), at)
	connection.CheckImage(t.Context(), findings.About(v1.ObjectRef{}), at, declared())
	require.False(t, findings.Refused(), findings.Summary())
	require.Len(t, findings.Unchecked(), 2)
}
