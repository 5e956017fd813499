package site

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// Recipes is a Cloud at which upstream's image-builder can make node images.
type Recipes interface {
	// Recipe says how to build an image that has a name, from one of image-builder's systems, such as ubuntu-2404.
	// What keeps it from being built goes to the report.
	Recipe(r finding.Report, at *v1.SiteSpec, credentials Credentials, system, name string) Recipe
}

// Recipe is a site's part of one run of image-builder.
type Recipe struct {
	// Target is one of its Makefile's.
	Target string
	// Variables are Packer's. None is secret.
	Variables map[string]string
	// FromEnvironment has more of them, each with the name of the process's variable that holds it.
	FromEnvironment map[string]string
	// Required says, by name, what a variable is that only the user can give.
	Required map[string]string
	// Environment and Secrets are the process's variables. Those of the second are never shown.
	Environment, Secrets map[string]string
	// Authority, in PEM form, has signed the cloud's certificate.
	Authority []byte
	// Prepare is a line of shell that runs first.
	Prepare string
}
