package site

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// Mark is a text on an image that may say what is inside.
type Mark struct {
	// Kind says where the text is, as in "name" or "tag".
	Kind, Text string
}

// Claim is what a mark says of an image's Kubernetes.
type Claim struct {
	Mark
	Version string
}

func (c Claim) String() string { return c.Kind + " " + c.Text }

// kubernetesMark wants a word for Kubernetes before the version, or nothing but the version, since 1.2.3 could be anything's.
var kubernetesMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^v?(1\.\d{1,2}\.\d{1,3})$|(?:kubernetes|kube|k8s)[-_ :=]{0,2}(?:version[-_ :=]{0,2})?v?(1[.-]\d{1,2}[.-]\d{1,3})(?:$|[^\d]))`)
})

// talosMark has the same two groups.
var talosMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^v?(1\.\d{1,2}\.\d{1,3})$|talos[-_ :=]{0,2}v?(1[.-]\d{1,2}[.-]\d{1,3})(?:$|[^\d]))`)
})

// Claims returns, in the marks' order, the first that gives each Kubernetes version. More than one is a contradiction.
func Claims(marks ...Mark) []Claim { return claimsOf(kubernetesMark(), marks) }

func claimsOf(pattern *regexp.Regexp, marks []Mark) (claims []Claim) {
	for _, mark := range marks {
		if found := pattern.FindStringSubmatch(mark.Text); found != nil {
			version := strings.ReplaceAll(found[1]+found[2], "-", ".")
			if !slices.ContainsFunc(claims, func(claim Claim) bool { return claim.Version == version }) {
				claims = append(claims, Claim{mark, version})
			}
		}
	}
	return claims
}

// SystemOf returns the operating system that the marks name, as a NodeImage spells it, or "".
func SystemOf(marks ...Mark) string {
	for _, mark := range marks {
		for _, system := range []string{"flatcar", "ubuntu", "debian", "rocky", v1.BootstrapTalos} {
			if strings.Contains(strings.ToLower(mark.Text), system) {
				return system
			}
		}
	}
	return ""
}

// CheckMarks holds an image to what is declared of it. The label is one that would mark it.
func CheckMarks(r finding.Report, name, label string, marks []Mark, image v1.NodeImageSpec) {
	what, declared, claims, why := "Kubernetes", image.Version, Claims(marks...), ", since the kubelet comes from it"
	if image.OS == v1.BootstrapTalos {
		what, declared, claims, why, label = "Talos", image.Talos.Version, claimsOf(talosMark(), marks), "", "talos-v"+image.Talos.Version+" to its name"
	}
	if claims == nil {
		r.Warn(fmt.Sprintf("nothing on %s gives a %s version, so %s is taken on trust", name, what, declared), "add "+label+" if that is what it holds")
	}
	for _, claim := range claims {
		if claim.Version != declared {
			r.Error(fmt.Sprintf("%s holds %s %s by its %s, and is declared to hold %s", name, what, claim.Version, claim, declared), "declare what it holds"+why+", or use another")
		}
	}
	if system := SystemOf(marks...); system != "" && system != image.OS {
		r.Error(fmt.Sprintf("%s is marked as %s, and is declared to be %s", name, system, image.OS), "declare what it holds, or use another")
	}
}
