// Package versions holds sourced facts about which versions work together.
// What the catalogue does not state is unknown, which is not incompatible.
package versions

// Catalogue is a checked set of components and the sources of their facts. It never changes once made.
type Catalogue struct {
	sources    map[string]Source
	components map[string]Component
	// releases has each component's, newest first.
	releases map[string][]Version
	// managers has, for Kubernetes, the distributions that stand for it in the management cluster.
	managers map[string][]string
	cores    []string
}

// Source is a document that facts were taken from.
type Source struct {
	Document string `yaml:"document"`
	// Read is the day by which the document was read, its month, or "unknown".
	Read     string   `yaml:"read"`
	Evidence Evidence `yaml:"evidence"`
}

// Evidence says how close a source is to the project that it speaks of.
type Evidence string

// The kinds of evidence, strongest first.
const (
	FirstHand  Evidence = "first-hand"
	PinList    Evidence = "pin-list"
	SecondHand Evidence = "second-hand"
)

// Component is something that has versions. Its facts are kept apart by how much they bind.
type Component struct {
	Name string `yaml:"name"`
	Role string `yaml:"role"`
	Note string `yaml:"note"`
	// ReleasedWith names the component whose releases and dates are also this one's.
	ReleasedWith string `yaml:"releasedWith"`
	// Upstream is where new releases are found.
	Upstream Upstream `yaml:"upstream"`

	Releases  []Releases  `yaml:"releases"`
	Lifecycle []Lifecycle `yaml:"lifecycle"`
	Contracts []Contract  `yaml:"contracts"`
	APIs      []API       `yaml:"apis"`
	NeedsAPI  []APINeed   `yaml:"needsAPI"`
	// Requires names what must be installed too.
	Requires []Rule `yaml:"requires"`
	// Declared is what the project says it supports, where both are installed.
	Declared []Rule `yaml:"declared"`
	// BuiltAgainst is only a hint.
	BuiltAgainst []Rule `yaml:"builtAgainst"`
	// Reported is what others say has worked.
	Reported []Rule `yaml:"reported"`
	// Ships is what a release brings along or defaults to.
	Ships    []Rule    `yaml:"ships"`
	Upgrades []Upgrade `yaml:"upgrades"`
	Skew     []Skew    `yaml:"skew"`
	Defects  []Defect  `yaml:"defects"`

	// refreshed holds the releases that were found upstream. With none, it still tells when that was.
	refreshed Releases
}

// Releases lists versions that a source names.
type Releases struct {
	Versions VersionList `yaml:"versions"`
	// SHA256 is the checksum of a single release's manifest.
	SHA256 string `yaml:"sha256"`
	Source string `yaml:"source"`
	Note   string `yaml:"note"`
}

// Fact is what every statement about a component has.
type Fact struct {
	// Releases are those that the fact is about; all, if absent.
	Releases Range  `yaml:"releases"`
	Source   string `yaml:"source"`
	Note     string `yaml:"note"`
}

// Lifecycle holds the dates of a series.
type Lifecycle struct {
	Fact        `yaml:",inline"`
	Released    Date `yaml:"released"`
	Planned     Date `yaml:"planned"`
	Maintenance Date `yaml:"maintenance"`
	EndOfLife   Date `yaml:"endOfLife"`
	// EndsWith is the later series whose release ends this one.
	EndsWith Range `yaml:"endsWith"`
}

// Contract is the Cluster API contract of a release, which clusterctl enforces.
type Contract struct {
	Fact       `yaml:",inline"`
	Implements string `yaml:"implements"`
	// Accepts lists the other contracts that a core lets providers implement.
	Accepts []string `yaml:"accepts"`
}

// API lists the versions of a release's own CRDs.
type API struct {
	Fact     `yaml:",inline"`
	Served   []string `yaml:"served"`
	Storage  string   `yaml:"storage"`
	Unserved []string `yaml:"unserved"`
}

// APINeed is an API version that another component has to serve.
type APINeed struct {
	Fact      `yaml:",inline"`
	Component string `yaml:"component"`
	API       string `yaml:"api"`
}

// Rule ties releases to versions of another component, by Versions or Same. With neither, any will do.
type Rule struct {
	Fact      `yaml:",inline"`
	Component string `yaml:"component"`
	// Cluster narrows a rule about Kubernetes to the workload or the management cluster.
	Cluster  string `yaml:"cluster"`
	Versions Range  `yaml:"versions"`
	// Same is "minor" or "patch": how far the two components' numbers agree, apart from the major.
	Same string `yaml:"same"`
	// Only is set where the project rules out other versions, and does not merely leave them untested.
	Only bool `yaml:"only"`
}

// Upgrade limits the step by which a release may be reached from an earlier minor.
type Upgrade struct {
	Fact        `yaml:",inline"`
	From        Range `yaml:"from"`
	MaxMinors   int   `yaml:"maxMinors"`
	NoDowngrade bool  `yaml:"noDowngrade"`
}

// Skew says by how many minors a part of Kubernetes may differ from the API server.
// Its releases are those of the part.
type Skew struct {
	Fact   `yaml:",inline"`
	Parts  []string `yaml:"parts"`
	Behind int      `yaml:"behind"`
	Ahead  int      `yaml:"ahead"`
}

// Defect is a known fault. If it has a Component, it shows only beside those Versions of it.
type Defect struct {
	Fact      `yaml:",inline"`
	Component string `yaml:"component"`
	Versions  Range  `yaml:"versions"`
	Problem   string `yaml:"problem"`
	Cure      string `yaml:"cure"`
}
