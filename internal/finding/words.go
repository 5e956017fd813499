package finding

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	maxQuoted = 80
	maxListed = 24
)

// Quote quotes a user's value for a message, shortening a long one.
func Quote(value string) string {
	if runes := []rune(value); len(runes) > maxQuoted {
		return strconv.Quote(string(runes[:maxQuoted])) + "..."
	}
	return strconv.Quote(value)
}

// Choices lists values for a message, shortening a long list.
func Choices(values []string) string {
	if len(values) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(values[:maxListed], ", "), len(values)-maxListed)
	}
	return strings.Join(values, ", ")
}

// Count returns "1 machine" or "2 machines".
func Count[N int | int32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Pick is the cure for a value that is not among the known ones: the likely
// meaning if it looks like a slip, and otherwise the whole choice.
func Pick(value string, known []string) string {
	if meant := Nearest(value, known); meant != "" {
		return fmt.Sprintf("write %q", meant)
	}
	return "use one of: " + Choices(known)
}

// Nearest returns the known value of which value is a likely slip, if any.
func Nearest(value string, known []string) string {
	if len(value) > maxQuoted {
		return ""
	}
	best, bestDistance := "", min(2, len(value)/3)+1
	value = strings.ToLower(value)
	for _, candidate := range known {
		if max(len(candidate)-len(value), len(value)-len(candidate)) >= bestDistance {
			continue
		}
		if d := distance(value, strings.ToLower(candidate), bestDistance); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps between a and
// b, giving up at limit.
func distance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || limit <= 1 {
		return min(max(len(a), len(b)), limit)
	}
	rest := min(distance(a[1:], b, limit-1), distance(a, b[1:], limit-1), distance(a[1:], b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, distance(a[2:], b[2:], limit-1))
	}
	return rest + 1
}
