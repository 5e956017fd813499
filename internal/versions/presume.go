package versions

import "slices"

// contractOf returns a provider's contract. Where that is unknown, it is
// presumed to be that of the last release before it whose contract is known.
func (c Component) contractOf(v Version) (string, limitKind) {
	if contract, known := factOf(c.Contracts, v); known {
		return contract.Implements, contractLimit
	}
	var last Contract
	for _, contract := range c.Contracts {
		if contract.Releases.tooNew(v) && (!last.Releases.given() || last.Releases.tooNew(*contract.Releases.highest)) {
			last = contract
		}
	}
	return last.Implements, presumedContract
}

// ceilingsOf covers the components about which other releases declare something, and this
// one nothing. It is presumed to go no further than the next release that does declare,
// or else than an earlier patch of its own minor.
func (c Component) ceilingsOf(v Version) []*Rule {
	var nearest []*Rule
	for i := range c.Declared {
		rule := &c.Declared[i]
		subject := slices.IndexFunc(nearest, func(r *Rule) bool { return r.Component == rule.Component && r.Cluster == rule.Cluster })
		if subject < 0 {
			nearest = append(nearest, rule)
		} else if nearer(rule.Releases, nearest[subject].Releases, v) {
			nearest[subject] = rule
		}
	}
	return slices.DeleteFunc(nearest, func(r *Rule) bool {
		return r.covers(v) || r.Versions.highest == nil || r.Releases.tooNew(v) && !r.Releases.highest.sameMinor(v)
	})
}

// nearer prefers a range that holds v, then the first one after it, then the last one before it.
func nearer(a, b Range, v Version) bool {
	switch {
	case b.holds(v):
		return false
	case a.tooNew(v):
		return b.tooNew(v) && b.tooNew(*a.highest)
	case a.tooOld(v):
		return b.tooNew(v) || b.tooOld(*a.lowest)
	}
	return true
}
