package cli_test

import (
	"strings"
	"testing"
)

func TestAnImportWithBadInputIsRefusedWithoutAManager(t *testing.T) {
	const declared = `{apiVersion: slipway.dev/v1, kind: NodeImage, metadata: {name: a}, spec: {site: local, ref: a, version: 1.34.3, os: debian, source: SOURCE}}`
	sum := strings.Repeat("0", 64)
	inFolder(t, map[string]string{"site.yaml": siteFile})
	for args, saying := range map[string]string{
		"ftp://127.0.0.1/a --sha256 " + sum:        "not an http or https URL",
		"http://me:pw@127.0.0.1/a --sha256 " + sum: "a user and password",
		"a --sha256 abc":                           "64 hexadecimal digits",
		"a --ref A/b":                              "cannot be the name",
		"a --os ubunto":                            "ubuntu",
		"a --arch x86":                             "amd64 or arm64",
		"a --version latest":                       "not a Kubernetes version",
		"a --ref thirty --version 1.31":            "declares thirty to hold debian with Kubernetes 1.30.2",
		"a":                                        "takes no imports",
	} {
		run(t, strings.Fields("image import -f site.yaml "+args)...).requireRefused(t, saying)
	}
	for source, saying := range map[string]string{
		`{url: "http://127.0.0.1/a"}`:                      "spec.source.sha256: the file's SHA-256 is required",
		`{url: a.qcow2, sha256: ` + sum + `}`:              "spec.source.url: this is not",
		`{url: "http://127.0.0.1/a", sha256: ` + sum + `}`: "spec.source: site \"local\" is no cloud",
	} {
		runWithInput(t, strings.Replace(declared, "SOURCE", source, 1), "validate", "-f", "site.yaml", "-f", "-").requireRefused(t, saying)
	}
}
