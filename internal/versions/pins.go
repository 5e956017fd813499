package versions

import (
	"fmt"
	"maps"

	"github.com/slipway-k8s/slipway/internal/finding"
)

// Pins gives each component an exact release.
type Pins map[string]string

// state is pins that the catalogue can reason about.
type state map[string]Version

// known leaves out unknown components, and versions that are not exact.
func (c *Catalogue) known(pins Pins) state {
	s := state{}
	for name, text := range pins {
		if v, problem, _ := c.readPin(name, text); problem == "" {
			s[name] = v
		}
	}
	return s
}

// PinProblem says what is wrong with a pin's name or with the form of its version, if anything is.
func (c *Catalogue) PinProblem(name, version string) (problem, cure string) {
	_, problem, cure = c.readPin(name, version)
	return problem, cure
}

func (c *Catalogue) readPin(name, text string) (v Version, problem, cure string) {
	if problem, cure := c.unknownComponent(name); problem != "" {
		return Version{}, problem, cure
	}
	v, err := parseVersion(text)
	if err == nil && c.isRelease(name, v) {
		return c.spell(name, v), "", ""
	}
	example := "v1.2.3"
	if newest, known := c.newestOf(name, v); known {
		example = newest.text
	}
	if text == "" {
		return Version{}, name + " has no version", "give one like " + example
	}
	return Version{}, fmt.Sprintf("%s is not an exact version of %s", finding.Quote(text), name), "write one like " + example
}

func (c *Catalogue) unknownComponent(name string) (problem, cure string) {
	if _, known := c.components[name]; known {
		return "", ""
	}
	return "the catalogue has no component " + finding.Quote(name), finding.Pick(name, c.Names())
}

func (s state) with(name string, v Version) state {
	changed := maps.Clone(s)
	changed[name] = v
	return changed
}

func (s state) pins() Pins {
	pins := Pins{}
	for name, v := range s {
		pins[name] = v.text
	}
	return pins
}
