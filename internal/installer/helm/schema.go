package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// validateValues does Helm's job, since Helm would follow a schema's references to any file or URL.
func validateValues(loaded *chart.Chart, given values) error {
	if err := chartutil.ProcessDependencies(loaded, given); err != nil {
		return failed("values", err.Error(), "correct the values")
	}
	all, err := util.CoalesceValues(loaded, given)
	if err != nil {
		return failed("values", err.Error(), "correct the values")
	}
	problems, err := violations(loaded, all, nil)
	if err != nil {
		return failed("chart", "the chart's schema is not valid: "+err.Error(), "have the chart mended")
	}
	if slices.Sort(problems); len(problems) > 0 {
		return failed("values", "the chart's schema rejects "+strings.Join(slices.Compact(problems), "; "), "correct the values")
	}
	return nil
}

// anything stands in for every schema outside the chart's own.
type anything struct{}

func (anything) Load(string) (any, error) { return true, nil }

func violations(loaded *chart.Chart, all values, at []string) (problems []string, _ error) {
	if len(loaded.Schema) > 0 {
		schema, err := compile(loaded.Schema)
		if err != nil {
			return nil, err
		}
		if rejected, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(all)); ok {
			problems = causes(rejected, at)
		}
	}
	for _, sub := range loaded.Dependencies() {
		if own, ok := all[sub.Name()].(values); ok {
			more, err := violations(sub, own, append(slices.Clip(at), sub.Name()))
			if err != nil {
				return nil, err
			}
			problems = append(problems, more...)
		}
	}
	return problems, nil
}

func compile(text []byte) (*jsonschema.Schema, error) {
	const location = "chart:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	dropOutsideFragments(document)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(anything{})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// dropOutsideFragments makes a reference to a part of another document one to its whole, which the stand-in has.
func dropOutsideFragments(node any) {
	switch node := node.(type) {
	case values:
		if ref, ok := node["$ref"].(string); ok && strings.Contains(ref, "://") {
			node["$ref"], _, _ = strings.Cut(ref, "#")
		}
		for _, inner := range node {
			dropOutsideFragments(inner)
		}
	case []any:
		for _, inner := range node {
			dropOutsideFragments(inner)
		}
	}
}

func causes(rejected *jsonschema.ValidationError, at []string) (problems []string) {
	for _, cause := range rejected.Causes {
		problems = append(problems, causes(cause, at)...)
	}
	if problems != nil {
		return problems
	}
	where := cmp.Or(strings.Join(slices.Concat(at, rejected.InstanceLocation), "."), "the values")
	return []string{fmt.Sprintf("%s: %s", where, rejected.ErrorKind.LocalizedString(message.NewPrinter(language.English)))}
}
