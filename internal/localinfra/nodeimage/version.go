package nodeimage

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

var (
	// The kubelet reads drop-in configuration by default from 1.30.
	oldestMinor = version.MajorMinor(1, 30)
	// From 1.38 it needs a CRI call, RuntimeConfig, that containerd 1.7 lacks (KEP-4033).
	newestMinor = version.MajorMinor(1, 37)

	wantedPattern   = regexp.MustCompile(`^[1-9]\d{0,2}\.(0|[1-9]\d{0,2})(\.(0|[1-9]\d{0,2}))?$`)
	reportedPattern = regexp.MustCompile(`\bv(\d{1,3}\.\d{1,3}\.\d{1,3})(\S*)`)
)

// wanted is the version that the user asked for: "1.34", "1.34.3", or "" for any.
type wanted string

func parseWanted(text string) (wanted, []Problem) {
	if text == "" {
		return "", nil
	}
	bare := strings.TrimPrefix(text, "v")
	if !wantedPattern.MatchString(bare) {
		return "", []Problem{{
			What: fmt.Sprintf("%q is not a Kubernetes release", text),
			Cure: "give a minor such as 1.34 or a patch such as 1.34.3",
		}}
	}
	return wanted(bare), supportProblems(bare)
}

func (w wanted) isExact() bool {
	return strings.Count(string(w), ".") == 2
}

func (w wanted) matches(exact string) bool {
	return w == "" || exact == string(w) || strings.HasPrefix(exact, string(w)+".")
}

// supportProblems says whether a well-formed version can run on the base layer.
func supportProblems(text string) []Problem {
	v := version.MustParseMajorMinor(text)
	var reason string
	switch {
	case v.LessThan(oldestMinor):
		reason = "its kubelet does not read the drop-in settings that a local node needs"
	case v.GreaterThan(newestMinor):
		reason = "it needs containerd 2, and Debian " + debianRelease + " has 1.7"
	default:
		return nil
	}
	return []Problem{{
		What: fmt.Sprintf("Kubernetes %s cannot run on the local site, as %s", text, reason),
		Cure: fmt.Sprintf("choose a version from %s to %s", oldestMinor, newestMinor),
	}}
}

// binaryVersion asks the Kubernetes program called name, kept at path, for its version.
func binaryVersion(ctx context.Context, name, path string) (string, error) {
	args := []string{"--version"}
	switch name {
	case "kubeadm":
		args = []string{"version", "--output=short"}
	case "kubectl":
		args = []string{"version", "--client"}
	}
	answer, err := ask(ctx, path, args...)
	if err != nil {
		return "", err
	}
	match := reportedPattern.FindStringSubmatch(answer)
	switch {
	case match == nil:
		return "", fmt.Errorf("%s reports no version, but %.80q", name, answer)
	case strings.HasPrefix(match[2], "-"):
		return "", fmt.Errorf("%s is %s, which is not a release", name, match[0])
	}
	return match[1], nil
}
