package console

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/slipway-k8s/slipway/internal/operate"
)

const (
	rowsPerPage     = 50
	maxSearchLength = 200
)

// filters are the counts above the table, each of which narrows it.
var filters = []struct {
	name, label string
	tone        tone
	keeps       func(summary) bool
}{
	{"", "Clusters", quiet, func(summary) bool { return true }},
	{"attention", "Need attention", bad, summary.needsAttention},
	{"changing", "Changing", busy, summary.isChanging},
	{"end-of-life", "At or near end of life", warning, summary.nearsEndOfLife},
	{"upgrade", "Can be upgraded", quiet, summary.canUpgrade},
}

// fleetQuery is the part of the fleet that a URL asks for.
type fleetQuery struct {
	Search, Filter string
	Page           int
}

// URL is relative to the fleet's page.
func (q fleetQuery) URL() string {
	values := url.Values{"q": {q.Search}, "show": {q.Filter}, "page": {strconv.Itoa(q.Page)}}
	maps.DeleteFunc(values, func(key string, value []string) bool { return value[0] == "" || key == "page" && q.Page <= 1 })
	return "?" + values.Encode()
}

type tally struct {
	badge
	Count    int
	URL      string
	IsChosen bool
}

type fleetPage struct {
	fleetQuery
	// Namespace is empty when the fleet is that of all.
	Namespace string
	Tallies   []tally
	Rows      []summary
	// The rows are First to Last of Matches, in a fleet of Total.
	First, Last, Matches, Total int
	Previous, Next              string
	MayCreate, SeesImages       bool
}

func (c *Console) fleet(w http.ResponseWriter, r *http.Request) error {
	query := fleetQuery{Search: r.FormValue("q"), Filter: r.FormValue("show")}
	query.Page, _ = strconv.Atoi(r.FormValue("page"))
	if utf8.RuneCountInString(query.Search) > maxSearchLength {
		return operate.Refuse("the search is longer than %d characters; shorten it", maxSearchLength)
	}
	clusters, namespace, err := c.clusters(r.Context())
	if err != nil {
		return err
	}
	images, seesImages, err := c.images(r.Context())
	if err != nil {
		return err
	}
	fleet, now := make([]summary, len(clusters)), time.Now()
	for i, cluster := range clusters {
		fleet[i] = summarize(cluster, images, c.Catalogue, now)
	}
	content := query.choose(fleet)
	content.Namespace, content.SeesImages = namespace, seesImages
	if content.MayCreate, err = c.Manager.Has(r.Context(), operate.MayCreate, ""); err != nil {
		return err
	}
	c.render(w, http.StatusOK, page{Template: "fleet", Section: "fleet", Title: "Fleet", Content: content})
	return nil
}

// choose counts what the search finds, and returns one page of what the filter keeps of that.
func (q fleetQuery) choose(fleet []summary) fleetPage {
	p := fleetPage{fleetQuery: q, Total: len(fleet)}
	words := strings.Fields(strings.ToLower(q.Search))
	found := slices.DeleteFunc(fleet, func(s summary) bool { return !s.hasAll(words) })
	slices.SortFunc(found, func(a, b summary) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	rows := found
	for _, filter := range filters {
		kept := slices.DeleteFunc(slices.Clone(found), func(s summary) bool { return !filter.keeps(s) })
		p.Tallies = append(p.Tallies, tally{badge{filter.label, filter.tone}, len(kept), fleetQuery{Search: q.Search, Filter: filter.name}.URL(), filter.name == q.Filter})
		if filter.name == q.Filter {
			rows = kept
		}
	}

	p.Matches = len(rows)
	current := max(1, min(q.Page, (p.Matches+rowsPerPage-1)/rowsPerPage))
	p.First, p.Last = (current-1)*rowsPerPage+1, min(current*rowsPerPage, p.Matches)
	p.Rows = rows[p.First-1 : p.Last]
	if current > 1 {
		p.Previous = fleetQuery{q.Search, q.Filter, current - 1}.URL()
	}
	if p.Last < p.Matches {
		p.Next = fleetQuery{q.Search, q.Filter, current + 1}.URL()
	}
	return p
}

func (s summary) hasAll(words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := []string{s.Namespace + "/" + s.Name, s.Site(), s.Status.Version, s.State.Label}
	if s.State.Tone != good {
		text = append(text, s.Why.Cause)
	}
	for key, value := range s.Labels {
		text = append(text, key+"="+value)
	}
	all := strings.ToLower(strings.Join(text, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
}
