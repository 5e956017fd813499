package review

import (
	"fmt"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/addon"
	"github.com/slipway-k8s/slipway/internal/explain"
)

// pin records each built-in add-on's release beside every minor that the control
// plane has or will pass. One that is recorded stays until a refresh.
func (c *resolver) pin(components []addon.Component) {
	last := addon.MinorOf(c.Revision.Image.Version)
	first := last
	if c.Running != nil {
		first = min(first, explain.OldestAPIServer(c.Running, c.Machines))
	}
	var pins []v1.AddonPin
	for _, component := range components {
		pins = append(pins, c.pinsOf(component, first, last)...)
	}
	c.Revision.AddonPins = pins
}

func (c *resolver) pinsOf(component addon.Component, first, last int) (pins []v1.AddonPin) {
	// Pins of minors that are past go only with a new minor, so that the end of a rollout changes no revision.
	stays := c.Running != nil && addon.MinorOf(c.Running.Image.Version) == last
	running := ""
	for _, pin := range c.Revision.AddonPins {
		if pin.Component == component.Name && int(pin.Kubernetes) <= last && (stays || int(pin.Kubernetes) >= first) {
			pins, running = append(pins, pin), pin.Version
		}
	}
	from := first
	if len(pins) > 0 {
		from = int(pins[len(pins)-1].Kubernetes) + 1
	}
	// During a rollout, the recorded release may not be installed yet, and the next could be a step too far.
	if from > last && c.refresh && first == last {
		pins, from = pins[:len(pins)-1], last
	}
	for minor := from; minor <= last; minor++ {
		at := c.report.Field(component.Field)
		catalogue, err := c.options.Catalogue()
		if err != nil {
			at.Error("the add-on cannot be pinned: "+err.Error(), "correct the catalogue")
			return nil
		}
		release, err := catalogue.Companion(component.Name, minor, running)
		if err != nil {
			at.Error(err.Error(), "correct the catalogue, or switch the add-on off")
			return nil
		}
		if release.Undeclared && minor == last && !component.Unused {
			at.Warn(fmt.Sprintf("%s %s does not say that it supports Kubernetes 1.%d, and is the nearest that the cluster can take", component.Name, release.Version, minor),
				`run "slipway versions refresh", or set its version`)
		}
		running = release.Version
		pins = append(pins, v1.AddonPin{
			Component: component.Name, Kubernetes: int32(minor), Version: release.Version, Source: release.Source, Chart: release.Chart, SHA256: release.SHA256,
		})
	}
	return pins
}

// newerPins lists the add-ons that a refresh would upgrade.
func newerPins(now, refreshed Cluster) (updates []string) {
	_, running := now.Addons()
	_, next := refreshed.Addons()
	for _, change := range addon.Changes(running, next) {
		if change.Action == v1.ActionUpgrade {
			updates = append(updates, fmt.Sprintf("add-on %s %s", change.Name, change.To))
		}
	}
	return updates
}
