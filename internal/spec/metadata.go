package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	nameCure = "add one, of lower-case letters, digits and dashes"
	keyCure  = "use letters, digits, dashes, dots and underscores, at most 63, after an optional DNS prefix and slash"
)

var (
	labelPattern     = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`)
	illegalCharacter = regexp.MustCompile(`[^a-z0-9]+`)
)

// validateName checks a name that must be a DNS label, and reports whether it is.
func validateName(r finding.Report, name string) bool {
	switch {
	case name == "":
		r.Error("a name is required", nameCure)
	case !labelPattern.MatchString(name):
		cure := "use lower-case letters, digits and dashes, with no dash at either end"
		if legal := strings.Trim(illegalCharacter.ReplaceAllString(strings.ToLower(name), "-"), "-"); legal != "" {
			cure += ", as in " + finding.Quote(legal)
		}
		r.Error(finding.Quote(name)+" is not a legal name", cure)
	default:
		return true
	}
	return false
}

// validateLength says how much to cut from a name when what is derived from it exceeds limit.
func validateLength(r finding.Report, what string, length, limit int, from string) bool {
	if length > limit {
		r.Error(fmt.Sprintf("%s would be %d characters long, and the limit is %d", what, length, limit),
			fmt.Sprintf("cut %s from %s", finding.Count(length-limit, "character"), from))
	}
	return length <= limit
}

// validateLabelName checks a name from which nothing longer is derived.
func validateLabelName(r finding.Report, name string) {
	if validateName(r, name) {
		validateLength(r, "the name", len(name), validation.DNS1123LabelMaxLength, "it")
	}
}

// validateMetadata applies the API server's rules for labels and annotations,
// so that a file is not refused halfway through being stored.
func validateMetadata(r finding.Report, object Object) {
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if len(validation.IsQualifiedName(key)) > 0 {
			r.Field("labels").Field(key).Error("this is not a legal label key", keyCure)
		}
		if len(validation.IsValidLabelValue(labels[key])) > 0 {
			r.Field("labels").Field(key).Error(finding.Quote(labels[key])+" is not a legal label value",
				"use at most 63 letters, digits, dashes, dots and underscores, or make it an annotation")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
			r.Field("annotations").Field(key).Error("this is not a legal annotation key", keyCure)
		}
	}
	if apivalidation.ValidateAnnotationsSize(annotations) != nil {
		r.Field("annotations").Error("the annotations are larger than 256 KiB", "shorten them")
	}
}

func validateChoice(r finding.Report, value string, choices ...string) {
	switch {
	case value == "":
		r.Error("a value is required", "use one of: "+finding.Choices(choices))
	case !slices.Contains(choices, value):
		r.Error(finding.Quote(value)+" is not supported", finding.Pick(value, choices))
	}
}
