package site

import (
	"fmt"
	"strings"
	"sync"
)

// Promises counts the bytes that the clusters of one plan take, beyond what they have now.
type Promises struct {
	mutex sync.Mutex
	taken map[string]int64
}

// Add promises more of something, and returns what was promised before.
func (p *Promises) Add(key string, bytes int64) (before int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.taken == nil {
		p.taken = map[string]int64{}
	}
	before = p.taken[key]
	p.taken[key] += bytes
	return before
}

// InGiB words a size as a cluster's file would.
func InGiB(bytes int64) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(bytes)/(1<<30)), ".0") + "Gi"
}
