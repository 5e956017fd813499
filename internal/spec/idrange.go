package spec

import (
	"fmt"
	"strconv"
	"strings"
)

// IDRange is a range of the numbers that a site gives its machines.
type IDRange struct{ First, Last int }

// ParseIDRange reads FIRST-LAST.
func ParseIDRange(text string) (IDRange, bool) {
	from, to, _ := strings.Cut(text, "-")
	first, firstErr := strconv.ParseUint(from, 10, 31)
	last, lastErr := strconv.ParseUint(to, 10, 31)
	return IDRange{int(first), int(last)}, firstErr == nil && lastErr == nil && first <= last
}

func (r IDRange) String() string { return fmt.Sprintf("%d-%d", r.First, r.Last) }

// Size is the number of IDs.
func (r IDRange) Size() int { return r.Last - r.First + 1 }

// Contains reports whether an ID is in the range.
func (r IDRange) Contains(id int) bool { return r.First <= id && id <= r.Last }
