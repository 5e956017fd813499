package wire

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const maxPage = 1000

// Listing is all that a caller may see of one kind.
type Listing[T any] struct {
	// Key holds the items in the reply, and URL is the list's own.
	Key, URL string
	// Items are in the order of their creation.
	Items  []T
	Marker func(T) string
	// Whole has the fields that an item can be sorted by, and Fields is an empty one.
	Whole  func(T) any
	Fields any
	// Shown is an item as the list has it.
	Shown func(T) any
}

// Page returns the reply for a query's limit, marker and order.
func (l Listing[T]) Page(query url.Values) (map[string]any, error) {
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(maxPage)))
	if err != nil || limit <= 0 {
		return nil, Errorf(http.StatusBadRequest, "Limit must be positive")
	}
	limit = min(limit, maxPage)
	key, direction := cmp.Or(query.Get("sort_key"), "id"), cmp.Or(query.Get("sort_dir"), "asc")
	items, err := l.sorted(key, direction)
	if err != nil {
		return nil, err
	}
	if marker := query.Get("marker"); marker != "" {
		last := slices.IndexFunc(items, func(item T) bool { return l.Marker(item) == marker })
		if last < 0 {
			return nil, Errorf(http.StatusNotFound, "Marker %s could not be found", finding.Quote(marker))
		}
		items = items[last+1:]
	}
	shown := make([]any, min(len(items), limit))
	for i := range shown {
		shown[i] = l.Shown(items[i])
	}
	page := map[string]any{l.Key: shown}
	if len(shown) == limit {
		next := maps.Clone(query)
		maps.Copy(next, url.Values{"limit": {strconv.Itoa(limit)}, "marker": {l.Marker(items[limit-1])}, "sort_key": {key}, "sort_dir": {direction}})
		page["next"] = l.URL + "?" + next.Encode()
	}
	return page, nil
}

func (l Listing[T]) sorted(key, direction string) ([]T, error) {
	if direction != "asc" && direction != "desc" {
		return nil, Errorf(http.StatusBadRequest, "Invalid sort direction %s; use asc or desc", finding.Quote(direction))
	}
	items := slices.Clone(l.Items)
	if key != "id" {
		if _, known := fieldsOf(l.Fields)[key]; !known {
			return nil, Errorf(http.StatusBadRequest, "The sort_key value %s is an invalid field for sorting", finding.Quote(key))
		}
		values := make(map[string]any, len(items))
		for _, item := range items {
			values[l.Marker(item)] = fieldsOf(l.Whole(item))[key]
		}
		slices.SortStableFunc(items, func(a, b T) int { return compare(values[l.Marker(a)], values[l.Marker(b)]) })
	}
	if direction == "desc" {
		slices.Reverse(items)
	}
	return items, nil
}

// compare puts null first.
func compare(a, b any) int {
	x, isNumber := a.(float64)
	y, alsoNumber := b.(float64)
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	case isNumber && alsoNumber:
		return cmp.Compare(x, y)
	}
	return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
}
