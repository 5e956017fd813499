package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// validateValues does Helm's job, since Helm would follow a schema's references to any file or URL.
func (w *work) validateValues(loaded *chart.Chart, given values) error {
	if err := chartutil.ProcessDependencies(loaded, given); err != nil {
		return failed("values", err.Error(), "correct the values")
	}
	all, err := util.CoalesceValues(loaded, given)
	if err != nil {
		return failed("values", err.Error(), "correct the values")
	}
	problems, err := w.violations(loaded, all, nil)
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

func (w *work) violations(loaded *chart.Chart, all values, at []string) (problems []string, _ error) {
	if len(loaded.Schema) > 0 {
		schema, err := compile(loaded.Schema)
		if err != nil {
			return nil, err
		}
		if rejected, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(all)); ok {
			problems = w.causes(rejected, at)
		}
	}
	for _, sub := range loaded.Dependencies() {
		if own, ok := all[sub.Name()].(values); ok {
			more, err := w.violations(sub, own, append(slices.Clip(at), sub.Name()))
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
	if err := confine(document, location); err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(anything{})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// confine makes a reference to a part of an outside document one to its whole, which the stand-in has.
// A schema may also hold documents within itself, under URLs of their own.
func confine(document any, location string) error {
	base, err := url.Parse(location)
	if err != nil {
		return err
	}
	inside := map[string]bool{location: true}
	walkSchema(document, base, func(_ values, base *url.URL) { inside[base.String()] = true })
	walkSchema(document, base, func(node values, base *url.URL) {
		if ref, ok := node["$ref"].(string); ok && !inside[documentOf(base, ref).String()] {
			node["$ref"], _, _ = strings.Cut(ref, "#")
		}
		if dialect, ok := node["$schema"].(string); ok && documentOf(base, dialect).Host != "json-schema.org" {
			delete(node, "$schema")
		}
	})
	return nil
}

func documentOf(base *url.URL, ref string) *url.URL {
	whole, _, _ := strings.Cut(ref, "#")
	if resolved, err := base.Parse(whole); err == nil && whole != "" {
		return resolved
	}
	return base
}

func walkSchema(node any, base *url.URL, visit func(node values, base *url.URL)) {
	switch node := node.(type) {
	case values:
		if id, ok := node["$id"].(string); ok {
			base = documentOf(base, id)
		}
		visit(node, base)
		for _, inner := range node {
			walkSchema(inner, base, visit)
		}
	case []any:
		for _, inner := range node {
			walkSchema(inner, base, visit)
		}
	}
}

func (w *work) causes(rejected *jsonschema.ValidationError, at []string) (problems []string) {
	for _, cause := range rejected.Causes {
		problems = append(problems, w.causes(cause, at)...)
	}
	if problems != nil {
		return problems
	}
	path := slices.Concat(at, rejected.InstanceLocation)
	why := rejected.ErrorKind.LocalizedString(message.NewPrinter(language.English))
	switch rejected.ErrorKind.(type) {
	case *kind.Type, *kind.Enum, *kind.Const, *kind.Required, *kind.AdditionalProperties:
		// These never repeat the value.
	default:
		// A subchart is also given values under other paths than the user wrote them.
		if sets(w.secretValues, path) || len(at) > 0 && len(w.secretValues) > 0 {
			why = "it fails the rule " + cmp.Or(strings.Join(rejected.ErrorKind.KeywordPath(), "."), "for it")
		}
	}
	return []string{fmt.Sprintf("%s: %s", cmp.Or(strings.Join(path, "."), "the values"), why)}
}

// sets reports whether some values have a part in what is at a path.
func sets(some values, path []string) bool {
	if len(path) == 0 {
		return len(some) > 0
	}
	value, found := some[path[0]]
	if inner, ok := value.(values); ok {
		return sets(inner, path[1:])
	}
	return found
}
