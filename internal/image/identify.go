package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/disk"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// identify holds what is declared to what is inside.
func (j *job) identify(ctx context.Context, path string) (site.Origin, error) {
	j.progress("looking inside", 0, 0)
	inside, err := disk.Inspect(ctx, path)
	asked, _ := spec.ParseVersion(j.Declared.Version)
	switch unreadable := errors.Is(err, disk.ErrUnreadable); {
	case unreadable && (!asked.Exact || j.Declared.OS == ""):
		return site.Origin{}, refuse("the image's kubelet is unknown, since "+err.Error(), "say what it holds, with an exact --version and --os; that is then recorded as declared, not verified")
	case unreadable:
		j.report().Warn(fmt.Sprintf("the image's Kubernetes, %s, is recorded as declared, not verified, since %v", asked, err), "see that it is right; a node with another kubelet stops its cluster's rollout")
		inside = disk.Contents{}
	case err != nil:
		return site.Origin{}, refuse("the image cannot be used: "+err.Error(), "import a node image, such as Kubernetes' image-builder makes")
	}
	origin := site.Origin{
		SHA256: j.SHA256, Verified: err == nil,
		Version: cmp.Or(inside.Kubelet, asked.String()), OS: cmp.Or(inside.OS, j.Declared.OS), Arch: cmp.Or(inside.Arch, j.Declared.Arch, "amd64"),
	}
	if origin.OS == "" {
		return origin, refuse("the image does not say which system it holds", "give --os one of: "+finding.Choices(spec.Systems()))
	} else if !slices.Contains(spec.Systems(), origin.OS) {
		return origin, refuse("the image holds the system "+site.Said(origin.OS), "use an image of one of: "+finding.Choices(spec.Systems()))
	}
	return origin, agree(j.Declared, origin, "holds")
}

func agree(declared v1.NodeImageSpec, origin site.Origin, verb string) error {
	differs := func(is, said string) error {
		return refuse(fmt.Sprintf("the image %s %s, and is declared to hold %s", verb, is, said), "declare what it holds, or import another file")
	}
	asked, _ := spec.ParseVersion(declared.Version)
	switch has, _ := spec.ParseVersion(origin.Version); {
	case declared.Version != "" && !asked.Allows(has):
		return differs("kubelet "+origin.Version, asked.String())
	case declared.OS != "" && declared.OS != origin.OS:
		return differs(origin.OS, declared.OS)
	case declared.Arch != "" && declared.Arch != origin.Arch:
		return differs(origin.Arch, declared.Arch)
	}
	return nil
}

// refOf puts some of the checksum into a default ref, so that two builds of one version can stand side by side.
func refOf(declared string, origin site.Origin) (string, error) {
	if declared == "" {
		return fmt.Sprintf("%s-kube-v%s-%s", origin.OS, origin.Version, origin.SHA256[:8]), nil
	}
	// The checks read a name as a mark, and would refuse the image for ever.
	var findings finding.List
	site.CheckMarks(findings.About(v1.ObjectRef{}), declared, "", []site.Mark{{Kind: "name", Text: declared}}, v1.NodeImageSpec{Version: origin.Version, OS: origin.OS})
	if findings.Refused() || site.IsStaging(declared) {
		return "", refuse(fmt.Sprintf("the ref %s would mislead, since the image holds %s with kubelet %s", finding.Quote(declared), origin.OS, origin.Version), "choose another ref")
	}
	return declared, nil
}
