package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/all"
	"github.com/slipway-k8s/slipway/internal/spec"
)

var (
	kubeadm = &v1.ManagedClusterSpec{}
	talos   = &v1.ManagedClusterSpec{Bootstrap: v1.BootstrapTalos}
	kamaji  = &v1.ManagedClusterSpec{ControlPlane: v1.ControlPlane{Type: v1.ControlPlaneKamaji}}
)

func supportPage() string {
	var page strings.Builder
	page.WriteString(generated + `# What goes with what

This is what Slipway accepts. [The README](../README.md#what-works-and-what-proved-it) says what each part was proved against.
Any other combination is refused with its reason, and so is Talos with Kamaji.

## Sites

`)
	row(&page, "Site", "kubeadm", "[Talos](talos.md)", "[Kamaji](kamaji.md)", "`site login`", "`init` asks the site", "`image build`", "`image import`", "Machines counted on a restore")
	row(&page, slices.Repeat([]string{"---"}, 9)...)
	for _, provider := range all.Providers() {
		takes := func(cluster *v1.ManagedClusterSpec) string {
			field, _ := review.WhyNot(provider, cluster)
			return yes(field == "")
		}
		row(&page, "`"+provider.Kind()+"`", takes(kubeadm), takes(talos), takes(kamaji), yes(is[site.Authenticator](provider)), yes(is[site.Cloud](provider)),
			yes(is[site.ImageBuilder](provider) || is[site.Recipes](provider)), yes(is[site.ImageImporter](provider)), yes(is[site.Census](provider.Connect(nil))))
	}

	page.WriteString("\n## Options\n\nWith kubeadm on machines, every option works. Those that are not listed work with the other two as well.\n\n")
	row(&page, "Field", "With Talos", "With Kamaji")
	row(&page, "---", "---", "---")
	for _, option := range spec.Restrictions() {
		row(&page, "`"+option.Field+"`", verdict(option.Talos), verdict(option.Kamaji))
	}

	page.WriteString("\n## Flags that `extraArgs` cannot have\n\n")
	row(&page, "Block", "With Talos", "With Kamaji")
	row(&page, "---", "---", "---")
	for _, block := range slices.Sorted(maps.Keys(spec.OwnFlags(talos))) {
		row(&page, "`"+block+"`", flagList(spec.OwnFlags(talos)[block]), flagList(spec.OwnFlags(kamaji)[block]))
	}
	return page.String()
}

func row(page *strings.Builder, cells ...string) {
	fmt.Fprintf(page, "| %s |\n", strings.Join(cells, " | "))
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func yes(holds bool) string {
	if holds {
		return "yes"
	}
	return "no"
}

func verdict(reason string) string {
	if reason == "" {
		return "Works."
	}
	return "Refused: " + reason + "."
}

func flagList(flags []string) string {
	return cmp.Or(strings.Join(slices.Sorted(slices.Values(flags)), ", "), "none")
}
