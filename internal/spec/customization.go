package spec

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	maxFiles = 50
	// maxFileBytes is what Cluster API's limit of 10,240 leaves once the content is in base64.
	maxFileBytes = 7680
	maxArgs      = 50
	maxArgLength = 1024
)

var (
	// Cluster API pastes a file's path into cloud-init's YAML.
	filePath = regexp.MustCompile(`^/[-\w./@+]+$`)
	fileMode = regexp.MustCompile(`^0?[0-7]{3}$`)
	argName  = regexp.MustCompile(`^[a-z][-a-z0-9]*$`)
	// jinja matches what cloud-init would take for its own templating.
	jinja = regexp.MustCompile(`\{[{%#]`)
)

// reservedArgs are flags whose values follow from other fields, with the cure for each.
var reservedArgs = map[string]string{
	"provider-id":              "remove it; the site sets it",
	"hostname-override":        "remove it; a node has its machine's name",
	"register-with-taints":     "set a group's taints",
	"cluster-domain":           "set network.domain",
	"cluster-cidr":             "set network.pods",
	"service-cluster-ip-range": "set network.services",
}

func validateCustomization(r finding.Report, cluster *v1.ManagedClusterSpec) {
	validateArgs(r.Field("apiServer.extraArgs"), cluster.APIServer.ExtraArgs)
	validateArgs(r.Field("controllerManager.extraArgs"), cluster.ControllerManager.ExtraArgs)
	validateArgs(r.Field("scheduler.extraArgs"), cluster.Scheduler.ExtraArgs)
	validateArgs(r.Field("kubelet.extraArgs"), cluster.Kubelet.ExtraArgs)
	for name, value := range cluster.Kubelet.ExtraArgs {
		// kubeadm joins the kubelet's flags into one line of an environment file.
		if strings.ContainsAny(value, ` "'\$`) {
			r.Field("kubelet.extraArgs").Field(name).Error("a kubelet's flag cannot hold a space, a quote, a backslash or a dollar sign", "leave them out")
		}
	}
	validateOptions(r, cluster)
	if validateCount(r.Field("files"), len(cluster.Files), maxFiles, "files") {
		for i := range cluster.Files {
			validateFile(r.Field("files").Index(i), cluster, i)
		}
	}
}

func validateArgs(r finding.Report, args map[string]string) {
	if !validateCount(r, len(args), maxArgs, "flags") {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		switch at, value := r.Field(name), args[name]; {
		case strings.HasPrefix(name, "-"):
			at.Error("a flag is named without its dashes here", "write "+finding.Quote(strings.TrimLeft(name, "-")))
		case !argName.MatchString(name) || len(name) > maxRefLength:
			at.Error(finding.Quote(name)+" is not the name of a flag", "use lower-case letters, digits and dashes, and put the value after the colon")
		case reservedArgs[name] != "":
			at.Error("Slipway sets this flag", reservedArgs[name])
		default:
			validateArgValue(at, value)
		}
	}
}

// validateArgValue checks text that becomes the value of a flag.
func validateArgValue(r finding.Report, value string) bool {
	if jinja.MatchString(value) || strings.ContainsFunc(value, unicode.IsControl) {
		r.Error("the value would not reach the machine as it is written", "keep it to one line, without {{, {% or {#")
		return false
	}
	return validateLength(r, "the value", len(value), maxArgLength, "it")
}

func validateFile(r finding.Report, cluster *v1.ManagedClusterSpec, i int) {
	file := cluster.Files[i]
	if !filePath.MatchString(file.Path) || len(file.Path) > maxRefLength || path.Clean(file.Path) != file.Path {
		r.Field("path").Error(finding.Quote(file.Path)+" is not a path for a file",
			`give an absolute path without "..", of at most 255 letters, digits and the marks - _ . @ +`)
	}
	if file.Permissions != "" && !fileMode.MatchString(file.Permissions) {
		r.Field("permissions").Error(finding.Quote(file.Permissions)+" is not a file mode", `write one in octal, such as "0644"`)
	}
	validateLength(r.Field("content"), "the content", len(file.Content), maxFileBytes, "it, or put the file in the node image")
	for j, group := range file.Groups {
		validateGroupReference(r.Field("groups").Index(j), group, cluster)
	}
	if slices.ContainsFunc(cluster.Files[:i], func(other v1.File) bool {
		return other.Path == file.Path && slices.ContainsFunc(Groups(cluster), func(group string) bool { return Gets(group, file) && Gets(group, other) })
	}) {
		r.Field("path").Error("another file for the same machines has this path", "remove one, or give them different groups")
	}
}

// Gets reports whether a group's machines get a file.
func Gets(group string, file v1.File) bool {
	return len(file.Groups) == 0 || slices.Contains(file.Groups, group)
}
