package sitetest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TenGroupsBesideOne fails if checking a cluster of ten node groups takes over twice as long as checking one of one.
func TenGroupsBesideOne(b *testing.B, checkOf func(groups int) func()) {
	checks := []func(){checkOf(1), checkOf(10)}
	var took [2]time.Duration
	for b.Loop() {
		for i, check := range checks {
			began := time.Now()
			check()
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(float64(took[0].Milliseconds())/float64(b.N), "ms/one-group")
	b.ReportMetric(float64(took[1].Milliseconds())/float64(b.N), "ms/ten-groups")
	require.LessOrEqual(b, took[1], 2*took[0])
}
