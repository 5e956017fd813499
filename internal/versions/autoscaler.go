package versions

import "slices"

const autoscalerName = "cluster-autoscaler"

// Autoscaler returns the newest cluster-autoscaler for Kubernetes 1.<minor> that has no known
// defect beside the pins, and the repository of its image. The version is empty if there is none.
func (c *Catalogue) Autoscaler(pins Pins, minor int) (version, repository string) {
	component, beside := c.components[autoscalerName], c.known(pins)
	for _, release := range c.offered(autoscalerName, Version{numbers: []int{1, minor}}) {
		if !slices.ContainsFunc(component.Defects, func(defect Defect) bool { return defect.shows(release, beside) }) {
			return release.text, component.Upstream.Image
		}
	}
	return "", ""
}

// shows reports whether a release has the defect beside some pins.
func (d Defect) shows(release Version, beside state) bool {
	other, pinned := beside[d.Component]
	return d.covers(release) && (d.Component == "" || pinned && d.Versions.holds(other))
}
