package spec

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	maxComponents     = 100
	maxVariables      = 100
	maxVariableLength = 4096
	maxLocationLength = 1024
)

var (
	variablePattern = regexp.MustCompile(`^[A-Za-z_]\w{0,127}$`)
	// imagePattern is a host and a path, then a slash, or else a tag, a digest or both.
	imagePattern = regexp.MustCompile(`^[\w.-]+(:\d+)?(/[a-z0-9._-]+)*(/|/[a-z0-9._-]+(:\w[\w.-]*|(:\w[\w.-]*)?@sha256:[0-9a-f]{64}))$`)
)

// ValidateStack checks the form of a Stack. Whether its versions fit is for the catalogue to say.
func ValidateStack(r finding.Report, object *v1.Stack) {
	if object.Name != v1.StackName {
		r.Field("metadata.name").Error("a manager has one Stack, and its name is fixed", "write name: "+v1.StackName)
	}
	validateMetadata(r.Field("metadata"), object)
	r = r.Field("spec.components")
	components := object.Spec.Components
	if len(components) > maxComponents {
		r.Error(fmt.Sprintf("there are %d components, and the limit is %d", len(components), maxComponents), "keep those that are used")
		return
	}
	for _, name := range slices.Sorted(maps.Keys(components)) {
		validatePin(r.Field(name), components[name])
	}
}

func validatePin(r finding.Report, pin v1.StackComponent) {
	if pin.Version == "" {
		r.Field("version").Error("a version is required", `give an exact release; "slipway versions solve" finds one`)
	}
	if validateLength(r.Field("image"), "the image", len(pin.Image), maxLocationLength, "it") && pin.Image != "" && !imagePattern.MatchString(pin.Image) {
		r.Field("image").Error(finding.Quote(pin.Image)+" is not an image", "write HOST/NAME:TAG, HOST/NAME@sha256:DIGEST, or HOST/PREFIX/ to keep the release's names")
	}
	if validateLength(r.Field("manifest"), "the manifest", len(pin.Manifest), maxLocationLength, "it") &&
		pin.Manifest != "" && !path.IsAbs(pin.Manifest) && !strings.HasPrefix(pin.Manifest, "https://") {
		r.Field("manifest").Error(finding.Quote(pin.Manifest)+" is neither an absolute path nor an https URL",
			"give the release's folder on the manager's host, starting with /")
	}
	if len(pin.Variables) > maxVariables {
		r.Field("variables").Error(fmt.Sprintf("there are %d variables, and the limit is %d", len(pin.Variables), maxVariables), "keep those that the release uses")
		return
	}
	for _, name := range slices.Sorted(maps.Keys(pin.Variables)) {
		at := r.Field("variables").Field(name)
		if !variablePattern.MatchString(name) {
			at.Error("this is not the name of a variable", "use letters, digits and underscores, as in EXP_MACHINE_POOL")
		}
		validateLength(at, "the value", len(pin.Variables[name]), maxVariableLength, "it")
		// clusterctl pastes a value into the manifest's text, where a new line would start new YAML.
		if strings.ContainsAny(pin.Variables[name], "\r\n\u0085\u2028\u2029") {
			at.Error("the value has more than one line", "give one line")
		}
	}
}
