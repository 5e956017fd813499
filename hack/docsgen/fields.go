package main

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/install"
)

// fieldList lists a block once, however many fields have its shape.
type fieldList struct {
	page strings.Builder
	// seen maps a shape to the first field that had it.
	seen map[string]string
}

func fieldsPage() string {
	var list fieldList
	list.page.WriteString(generated + "# Fields\n\nEvery field of a `spec`, as `kubectl explain` has it. A ClusterTemplate has those of a ManagedCluster.\n")
	for _, kind := range []string{v1.KindManagedCluster, v1.KindSite, v1.KindNodeImage, v1.KindStack} {
		schema, err := install.SchemaOf(kind)
		if err != nil {
			log.Fatal(err)
		}
		list.seen = map[string]string{}
		fmt.Fprintf(&list.page, "\n## %s\n\n| Field | Type | Meaning |\n|---|---|---|\n", kind)
		list.add("", schema.Properties["spec"])
	}
	return list.page.String()
}

func (l *fieldList) add(prefix string, block apiextensionsv1.JSONSchemaProps) {
	for _, name := range slices.Sorted(maps.Keys(block.Properties)) {
		field := block.Properties[name]
		inner, suffix, kind := innerOf(field)
		meaning := strings.ReplaceAll(strings.Join(strings.Fields(field.Description), " "), "|", `\|`)
		if slices.Contains(block.Required, name) {
			kind += ", required"
		}
		shape := fmt.Sprint(slices.Sorted(maps.Keys(inner.Properties)))
		first, isRepeat := l.seen[shape]
		if isRepeat {
			meaning += " It has the fields of `" + first + "`."
		}
		row(&l.page, "`"+prefix+name+"`", kind, meaning)
		if len(inner.Properties) > 0 && !isRepeat {
			l.seen[shape] = prefix + name
			l.add(prefix+name+suffix+".", inner)
		}
	}
}

// innerOf looks through a list or a map.
func innerOf(field apiextensionsv1.JSONSchemaProps) (inner apiextensionsv1.JSONSchemaProps, suffix, kind string) {
	switch {
	case field.Items != nil:
		return *field.Items.Schema, "[]", "list"
	case field.AdditionalProperties != nil:
		return *field.AdditionalProperties.Schema, ".NAME", "map"
	case field.Type == "":
		return field, "", "any"
	}
	return field, "", field.Type
}
