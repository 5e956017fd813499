// Package label knows what each of magnum-cluster-api's labels means here.
package label

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	maxLabels = 200
	maxKey    = 255
	// maxBytes leaves room in one object for the labels of a cluster and of dozens of groups.
	maxBytes = 16 << 10
)

// Treatment is what Slipway does with a label.
type Treatment string

// The treatments.
const (
	// Honoured labels change the cluster.
	Honoured Treatment = "honoured"
	// Harmless ones are kept, and change nothing.
	Harmless Treatment = "harmless"
	// Refused ones are, unless they ask for what happens anyway.
	Refused Treatment = "refused"
)

// Kind is the type of a label's value.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Switch
	Number
	List
)

// Label is one row of the table.
type Label struct {
	Name      string
	Treatment Treatment
	Kind      Kind
	// Choices, if there are any, are all that a Text or a List may hold.
	Choices []string
	Default string
	// OfGroups says that each node group reads its own.
	OfGroups bool
	// Meaning says what it does or, unless it is honoured, what happens instead.
	Meaning string
}

// Set is the labels of a template, a cluster or a node group.
type Set map[string]string

// Over returns the set on top of another.
func (s Set) Over(under Set) Set {
	merged := Set{}
	maps.Copy(merged, under)
	maps.Copy(merged, s)
	return merged
}

// Text returns a label's value, or its default.
func (s Set) Text(label *Label) string {
	if value := strings.TrimSpace(s[label.Name]); value != "" {
		return value
	}
	return label.Default
}

// IsOn reads a Switch.
func (s Set) IsOn(label *Label) bool {
	on, _ := ParseSwitch(s.Text(label))
	return on
}

// Number reads one, which is 0 without a value.
func (s Set) Number(label *Label) int32 {
	number, _ := strconv.ParseInt(s.Text(label), 10, 32)
	return int32(number)
}

// List reads one.
func (s Set) List(label *Label) []string { return Split(s.Text(label)) }

// Split reads a list with commas.
func Split(text string) (entries []string) {
	for entry := range strings.SplitSeq(text, ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// ParseSwitch takes the words that OpenStack's services take.
func ParseSwitch(text string) (on, ok bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "1":
		return true, true
	case "false", "f", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}

// Check refuses a slip of a label's name, a wrong value and a refused label. It warns of one that has no effect.
func (s Set) Check(r finding.Report) {
	size := 0
	for key, value := range s {
		size += len(key) + len(value)
	}
	if len(s) > maxLabels || size > maxBytes {
		r.Error(fmt.Sprintf("there are %d labels of %d bytes", len(s), size), fmt.Sprintf("use at most %d, of %d bytes in all", maxLabels, maxBytes))
		return
	}
	var known []string
	for _, label := range All {
		known = append(known, label.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if i := slices.Index(known, key); i >= 0 {
			s.check(r, All[i])
		} else if meant := finding.Nearest(strings.ReplaceAll(strings.TrimSpace(key), "-", "_"), known); meant != "" {
			r.Error("there is no label "+finding.Quote(key), fmt.Sprintf("write %q", meant))
		} else if key == "" || len(key) > maxKey {
			r.Error(finding.Quote(key)+" is not a label's name", fmt.Sprintf("use 1 to %d characters", maxKey))
		} else {
			r.Warn("label "+finding.Quote(key)+" is not known, and has no effect", "leave it out")
		}
	}
}

func (s Set) check(r finding.Report, label *Label) {
	value := s.Text(label)
	if value == label.Default {
		return
	}
	is := fmt.Sprintf("label %s is %s", label.Name, finding.Quote(value))
	on, isSwitch := ParseSwitch(value)
	number, err := strconv.ParseInt(value, 10, 32)
	strange := slices.ContainsFunc(Split(value), func(entry string) bool { return !slices.Contains(label.Choices, entry) })
	switch {
	case label.Kind == Switch && !isSwitch:
		r.Error(is, "write true or false")
	case label.Kind == Number && (err != nil || number < 0):
		r.Error(is, "write a whole number")
	case label.Treatment == Harmless:
		r.Warn("label "+label.Name+" has no effect: "+label.Meaning, "leave it out")
	case label.Treatment == Honoured && label.Choices != nil && (strange || label.Kind == Text && len(Split(value)) != 1):
		r.Error(is, finding.Pick(value, label.Choices))
	case label.Treatment == Honoured, label.Kind == Switch && on == (Set{}).IsOn(label), !strange:
	default:
		r.Error(is+", which is not supported: "+label.Meaning, "leave it out")
	}
}

// Difference is how a set departs from the one that it inherits from.
type Difference struct {
	// Overridden has the parent's values.
	Overridden Set `json:"labels_overridden"`
	Added      Set `json:"labels_added"`
	Skipped    Set `json:"labels_skipped"`
}

// From compares the set with its parent.
func (s Set) From(parent Set) Difference {
	d := Difference{Set{}, Set{}, Set{}}
	for key, value := range s {
		if was, inherited := parent[key]; !inherited {
			d.Added[key] = value
		} else if was != value {
			d.Overridden[key] = was
		}
	}
	for key, was := range parent {
		if _, kept := s[key]; !kept {
			d.Skipped[key] = was
		}
	}
	return d
}
