package review

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/render"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// checkPatches asks the Site's leave for each new patch. Only with that does it
// go to the cost of checking what they all give. It reports whether it had leave.
func (c *resolver) checkPatches() bool {
	patches, at, allowed := c.Revision.Cluster.Patches, c.report.Field("spec.patches"), true
	for i, patch := range patches {
		if c.at != nil && !spec.AllowsPatch(&c.at.Spec, patch) && !c.isInForce(patch) {
			// The Site's edit may be in the same commit as the cluster.
			c.missing(at).Index(i).Field("path").Error(fmt.Sprintf("site %s does not allow patches here", finding.Quote(c.at.Name)),
				fmt.Sprintf("check the kind and path, or have {kind: %s, path: %s} added to the Site's spec.allowedPatches", patch.Kind, patch.Path))
			allowed = false
		}
	}
	if len(patches) == 0 || !allowed || c.at == nil {
		return allowed
	}
	objects, err := c.Renderer().All()
	if failed, ok := errors.AsType[*render.PatchError](err); ok {
		at.Index(failed.Index).Field("path").Error(failed.Error(), `see what "slipway render" prints without the patch`)
		return true
	}
	kinds := map[string][]string{}
	for i, patch := range patches {
		if kinds[patch.Group] == nil {
			kinds[patch.Group] = c.patchableKinds(objects, patch.Group)
		}
		if !slices.Contains(kinds[patch.Group], patch.Kind) {
			at.Index(i).Field("kind").Error("the patch matches no rendered object", finding.Pick(patch.Kind, kinds[patch.Group]))
		}
	}
	for _, object := range objects {
		c.checkSchema(at, object)
	}
	return true
}

// isInForce keeps a Site that allows less than it did from stalling its clusters.
func (c *resolver) isInForce(patch v1.Patch) bool {
	return c.Running != nil && slices.ContainsFunc(c.Running.Cluster.Patches, func(old v1.Patch) bool { return equality.Semantic.DeepEqual(old, patch) })
}

func (c *resolver) patchableKinds(objects render.Objects, group string) (kinds []string) {
	if group != "" {
		if !slices.Contains(spec.Parts(&c.Revision.Cluster), group) {
			return nil
		}
		// The whole cluster has been rendered, so this cannot fail.
		objects, _ = c.Renderer().Group(group)
	}
	for _, object := range objects {
		kinds = append(kinds, object.GetKind())
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

var listIndex = regexp.MustCompile(`\[\d+\]|/(\d+|-)(/|$)`)

func (c *resolver) checkSchema(at finding.Report, object *unstructured.Unstructured) {
	patches := c.Revision.Cluster.Patches
	first := slices.IndexFunc(patches, func(patch v1.Patch) bool { return patch.Kind == object.GetKind() })
	if first < 0 {
		return
	}
	violations, err := c.options.Schemas.Violations(object)
	if err != nil {
		at.Index(first).Warn("the patch was not checked against the schema: "+err.Error(), `"slipway plan" has the manager check it`)
	}
	for _, violation := range violations {
		blamed, field := first, listIndex.ReplaceAllString(violation, "")
		for i, patch := range patches {
			if dotted := strings.ReplaceAll(listIndex.ReplaceAllString(patch.Path, "$2"), "/", ".")[1:]; patch.Kind == object.GetKind() && strings.Contains(field, dotted) {
				blamed = i
			}
		}
		at.Index(blamed).Error(fmt.Sprintf("the patched %s does not fit its schema: %s", object.GetKind(), violation), "correct the path or the value")
	}
}
