package local

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/localinfra/host"
	"github.com/slipway-k8s/slipway/internal/localinfra/nodeimage"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// CheckSite implements site.Connection.
func (Provider) CheckSite(ctx context.Context, r finding.Report, site *v1.SiteSpec) {
	needs := host.Needs{Directory: site.Local.Directory, CIDR: netip.MustParsePrefix(site.Local.CIDR), Egress: site.Local.Egress}
	for _, problem := range host.Check(ctx, needs) {
		r.Error(problem.What, problem.Cure)
	}
	if limit, err := os.ReadFile("/proc/sys/fs/inotify/max_user_instances"); err == nil {
		checkInotify(r, string(limit))
	}
}

// checkInotify only warns, since a small cluster fits in the usual 128. Past
// the limit, kubelets die of "too many open files", which points elsewhere.
func checkInotify(r finding.Report, text string) {
	const perMachine, enough = 35, 512
	if limit, err := strconv.Atoi(strings.TrimSpace(text)); err == nil && limit < enough {
		r.Warn(fmt.Sprintf("the host's %d inotify instances last for about %s", limit, finding.Count(limit/perMachine, "machine")),
			"for more, run: sysctl fs.inotify.max_user_instances=8192")
	}
}

// CheckImage implements site.Connection.
func (Provider) CheckImage(_ context.Context, r finding.Report, site *v1.SiteSpec, declared v1.NodeImageSpec) {
	built, err := nodeimage.Open(site.Local.Directory).Get(declared.Ref)
	if errors.Is(err, nodeimage.ErrNotFound) {
		cure := "build it: " + spec.HowToBuild(declared.Site, declared.Version)
		if declared.Ref != nodeimage.FirstRef(declared.Version) {
			cure += ", and use the ref that this gives"
		}
		r.Error(fmt.Sprintf("%s has no image %s", site.Local.Directory, finding.Quote(declared.Ref)), cure)
		return
	} else if err != nil {
		r.Error("the image was not checked: "+err.Error(), "let the manager read "+site.Local.Directory+"; the local site needs root")
		return
	}
	if actual := declaration(built); actual.Version != declared.Version || actual.OS != declared.OS || actual.Arch != declared.Arch {
		r.Error(fmt.Sprintf("%s holds %s, and is declared to hold %s", finding.Quote(declared.Ref), contents(actual), contents(declared)),
			"declare what the image holds, or use another ref")
	}
}

func contents(image v1.NodeImageSpec) string {
	return fmt.Sprintf("Kubernetes %s on %s/%s", image.Version, image.OS, image.Arch)
}
