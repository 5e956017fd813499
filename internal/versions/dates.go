package versions

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// staleAfterDays is less than the four months between minors of Kubernetes and of Cluster API.
const staleAfterDays = 90

func (c *Catalogue) warnOfEnd(r finding.Report, name string, v Version, today Date) {
	const cure = "move to a newer minor"
	dates := c.datesOf(name, v)
	if dates.EndOfLife != "" {
		if dates.EndOfLife < today {
			r.Warn(fmt.Sprintf("%s %s reached its end of life on %s", name, v.series(), dates.EndOfLife), cure)
		}
		return
	}
	successor := dates.EndsWith.lowest
	if successor == nil {
		return
	}
	if slices.ContainsFunc(c.releases[name], func(r Version) bool { return r.prerelease == "" && r.compare(*successor) >= 0 }) {
		r.Warn(fmt.Sprintf("%s %s reached its end of life with the release of %s", name, v.series(), successor), cure)
	} else if planned := c.datesOf(name, *successor).Planned; planned != "" && planned < today {
		r.Warn(fmt.Sprintf("%s %s reaches its end of life with the release of %s, which was planned for %s", name, v.series(), successor, planned),
			refreshCure+" to see whether that is out")
	}
}

// warnIfOld gives one warning for all the pins whose releases nobody has looked up lately.
func (c *Catalogue) warnIfOld(at func(string) finding.Report, s state, today string) {
	day, err := time.Parse(time.DateOnly, today)
	if err != nil {
		return
	}
	limit := day.AddDate(0, 0, -staleAfterDays).Format(time.DateOnly)
	var stale, days []string
	for _, name := range c.inOrder(installOrder, maps.Keys(s)) {
		if read := c.lastRead(name); read != "" && read < limit {
			stale, days = append(stale, name), append(days, read)
		}
	}
	if len(stale) > 0 {
		at(stale[0]).Warn(fmt.Sprintf("the catalogue is old: the releases of %s were last read by %s, over %d days ago",
			finding.Choices(stale), slices.Max(days), staleAfterDays), refreshCure)
	}
}

// lastRead returns the latest day or month in which a component's releases were read, if any is known.
func (c *Catalogue) lastRead(name string) (last string) {
	for _, releases := range c.listsOf(name) {
		if read := c.sources[releases.Source].Read; read != "unknown" {
			last = max(last, read)
		}
	}
	return last
}
