package versions

import (
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

func judge(c *Catalogue, clusterAPI, kubernetes, today string) (lines []string) {
	var list finding.List
	c.JudgeKubernetes(list.About(v1.ObjectRef{}), Pins{clusterAPIName: clusterAPI}, kubernetes, today)
	for _, f := range list {
		mark := "warning: "
		if f.Severity == v1.SeverityError {
			mark = "error: "
		}
		lines = append(lines, mark+finding.Sentence(f))
	}
	return lines
}

func TestWhatClusterAPISaysOfAWorkload(t *testing.T) {
	for _, c := range []struct{ clusterAPI, kubernetes, today, want string }{
		{"v1.14.2", "1.35.9", "2026-12-25", ""},
		{"v1.14.2", "1.37.1", "2099-01-01", ""},
		{"v1.14.2", "1.31.0", "", ""},
		{"v1.12.8", "1.36.1", "", ""},
		{"v1.12.7", "1.36.1", "", "error: Kubernetes 1.36.1 is too new: cluster-api v1.12.7 supports workload clusters up to 1.35; use 1.35 or older"},
		{"v1.14.0", "1.37.1", "", "up to 1.36"},
		{"v1.14.2", "1.30.99", "2026-12-25", "error: Kubernetes 1.30.99 is too old: cluster-api v1.14.2 supports workload clusters from 1.31; use 1.31 or newer"},
		{"v1.14.2", "1.35.90", "", "warning: Kubernetes 1.35.90 is newer than v1.35.9"},
		{"v1.14.2", "1.34.3", "2026-10-27", ""},
		{"v1.14.2", "1.34.3", "2026-10-28", "warning: Kubernetes 1.34 reached its end of life on 2026-10-27"},
		{"v1.99.0", "1.60.1", "2026-12-25", ""},
		{"(devel)", "1.35.10", "", "catalogue.yaml"},
		{"v1.14.2", "latest", "2026-12-25", ""},
	} {
		got := judge(Builtin(), c.clusterAPI, c.kubernetes, c.today)
		if c.want == "" {
			assert.Empty(t, got, "%+v", c)
		} else if assert.Len(t, got, 1, "%+v", c) {
			assert.Contains(t, got[0], c.want)
		}
	}
}

func TestKubeletSkew(t *testing.T) {
	for minor, want := range map[int]int{24: 2, 25: 3, 37: 3} {
		assert.Equal(t, want, Builtin().KubeletSkew(minor), minor)
	}
}
