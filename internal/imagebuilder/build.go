// Package imagebuilder runs upstream's image-builder, from the container image that has its own Packer and Ansible.
package imagebuilder

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Systems says which of image-builder's each of a NodeImage's is.
var Systems = map[string]string{"ubuntu": "ubuntu-2404", "rocky": "rockylinux-9", "flatcar": "flatcar"}

// Name is that of an image, in the form from which Slipway reads its version.
func Name(os, version string) string { return Systems[os] + "-kube-v" + version }

const (
	variablesFile = "variables.json"
	authorityFile = "authority.crt"
	mountPoint    = "/slipway"
	maxVariables  = 100
)

var variableName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

// Request says what to build, and where.
type Request struct {
	// Builder is image-builder's container image.
	Builder string
	// Version is an exact one, and OS one of Systems.
	Version, OS string
	Site        *v1.SiteSpec
	Recipes     site.Recipes
	Credentials site.Credentials
	// Variables are the user's own, as NAME=VALUE.
	Variables []string
}

// Build is one run, in full.
type Build struct {
	site.Recipe
	builder string
}

// New puts a build together. What keeps it from running goes to the report.
func New(r finding.Report, request Request) Build {
	name := Name(request.OS, request.Version)
	b := Build{request.Recipes.Recipe(r, request.Site, request.Credentials, Systems[request.OS], name), request.Builder}
	version, _ := spec.ParseVersion(request.Version)
	fixed := map[string]string{
		"kubernetes_semver": "v" + request.Version, "kubernetes_series": fmt.Sprint("v1.", version.Minor), "kubernetes_rpm_version": request.Version,
	}
	for variable, value := range b.Variables {
		if value == name {
			fixed[variable] = name
		}
	}
	b.Variables["kubernetes_deb_version"], b.Variables["crictl_version"] = request.Version+"-1.1", fmt.Sprintf("1.%d.0", version.Minor)
	if proxy := request.Site.Proxy; proxy != nil {
		b.Variables["http_proxy"], b.Variables["https_proxy"], b.Variables["no_proxy"] = proxy.HTTP, proxy.HTTPS, strings.Join(proxy.NoProxy, ",")
	}
	maps.Copy(b.Variables, fixed)
	for _, variable := range set(b.Variables) {
		if strings.Contains(b.Variables[variable], "{{") {
			r.Error("Packer would take "+finding.Quote(b.Variables[variable])+" for a template", "rename it, so that it has no {{")
		}
	}
	for variable, holder := range b.FromEnvironment {
		b.Variables[variable] = "{{env `" + holder + "`}}"
	}
	b.take(r, request, fixed)
	for _, variable := range slices.Sorted(maps.Keys(b.Required)) {
		if b.Variables[variable] == "" {
			r.Error("the build needs "+b.Required[variable], "give --var "+variable+"=VALUE")
		}
	}
	return b
}

// take adds the user's variables, but for any that would make the image other than its name says.
func (b Build) take(r finding.Report, request Request, fixed map[string]string) {
	if len(request.Variables) > maxVariables {
		r.Error(fmt.Sprintf("there are over %d variables", maxVariables), "give fewer")
		return
	}
	for _, given := range request.Variables {
		switch variable, value, hasValue := strings.Cut(given, "="); {
		case !hasValue || !variableName.MatchString(variable):
			r.Error(finding.Quote(variable)+" is not a variable with a value", "write --var NAME=VALUE, with the name in lower case")
		case fixed[variable] != "" || variable == "kubernetes_deb_version" && !strings.HasPrefix(value, request.Version+"-"):
			r.Error(variable+" follows from the version", "leave it out, and give --version")
		default:
			b.Variables[variable] = value
		}
	}
}

// files are those that the container is given, by name.
func (b Build) files() map[string][]byte {
	// Text always encodes.
	variables, _ := json.MarshalIndent(b.Variables, "", "  ")
	files := map[string][]byte{variablesFile: append(variables, '\n')}
	if len(b.Authority) > 0 {
		files[authorityFile] = b.Authority
	}
	return files
}

// arguments are those of docker or podman, given the folder with the files. They name each secret, and hold none.
func (b Build) arguments(dir string) []string {
	// The machine that is being built fetches its answers from a server of Packer's. An interrupt has to reach Packer, and not only make.
	arguments := []string{"run", "--rm", "--init", "--env=TINI_KILL_PROCESS_GROUP=1", "--network=host", "--volume=" + dir + ":" + mountPoint + ":ro,z", "--env=PACKER_VAR_FILES=" + mountPoint + "/" + variablesFile}
	if len(b.Authority) > 0 {
		arguments = append(arguments, "--env=SSL_CERT_DIR="+mountPoint+":/etc/ssl/certs")
	}
	for _, variable := range set(b.Environment) {
		arguments = append(arguments, "--env="+variable+"="+b.Environment[variable])
	}
	for _, variable := range set(b.Secrets) {
		arguments = append(arguments, "--env="+variable)
	}
	if b.Prepare == "" {
		return append(arguments, b.builder, b.Target)
	}
	return append(arguments, "--entrypoint=/bin/sh", b.builder, "-c", b.Prepare+" && exec make "+b.Target)
}

// set lists the variables that have a value.
func set(variables map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(variables)), func(name string) bool { return variables[name] == "" })
}

var plainWord = regexp.MustCompile(`^[-\w./:=,@+]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Script is the build as a shell script, which takes the secrets from its environment.
func (b Build) Script(engine string) string {
	const dir = "DIR"
	var script strings.Builder
	script.WriteString("set -e\n")
	for _, variable := range set(b.Secrets) {
		fmt.Fprintf(&script, ": \"${%s:?is in the credentials of the Site}\"\n", variable)
	}
	script.WriteString("dir=$(mktemp -d) && chmod 755 \"$dir\"\n")
	files := b.files()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&script, "printf %%s %s >\"$dir/%s\"\n", shellWord(string(files[name])), name)
	}
	script.WriteString(engine)
	for _, argument := range b.arguments(dir) {
		if rest, isVolume := strings.CutPrefix(argument, "--volume="+dir); isVolume {
			script.WriteString(" \\\n  --volume=\"$dir\"" + rest)
		} else {
			script.WriteString(" \\\n  " + shellWord(argument))
		}
	}
	return script.String()
}
