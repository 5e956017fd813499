package versions

// KubernetesEndOfLife returns the day on which a release's minor ends, or "" if that is not known.
func (c *Catalogue) KubernetesEndOfLife(release string) string {
	v, err := parseVersion(release)
	if err != nil {
		return ""
	}
	return string(c.datesOf(kubernetesName, v).EndOfLife)
}
