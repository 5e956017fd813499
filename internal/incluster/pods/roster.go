package pods

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-k8s/slipway/internal/incluster/inventory"
	"github.com/slipway-k8s/slipway/internal/stack"
)

const (
	rosterName     = "slipway-roster"
	builtInPurpose = "built-in"
)

var inventoryKind = clusterctlv1.GroupVersion.WithKind("Provider")

// roster is what Run was last asked for. Every replica follows it.
type roster struct {
	withoutBuiltIn bool
	releases       []string
}

func (r *Runner) roster(ctx context.Context) (roster, error) {
	var stored corev1.ConfigMap
	if err := r.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: rosterName}, &stored); client.IgnoreNotFound(err) != nil {
		return roster{}, fmt.Errorf("reading the roster: %w", err)
	}
	return roster{withoutBuiltIn: stored.Data["builtIn"] == "false", releases: strings.Fields(stored.Data["releases"])}, nil
}

func (r *Runner) setRoster(ctx context.Context, next roster) error {
	old, err := r.roster(ctx)
	if err != nil || old.withoutBuiltIn == next.withoutBuiltIn && slices.Equal(old.releases, next.releases) {
		return err
	}
	return r.apply(ctx, "roster", &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: rosterName},
		Data:       map[string]string{"builtIn": strconv.FormatBool(!next.withoutBuiltIn), "releases": strings.Join(next.releases, "\n")},
	})
}

// Survey notes what others have installed, and reports whether the built-in Cluster API should run.
func (r *Runner) Survey(ctx context.Context) (builtIn bool, _ error) {
	others, err := inventory.Read(ctx, r.Client)
	if err != nil {
		return false, err
	}
	adopted := others.Adopted()
	r.adopted.Store(&adopted)
	_, hasCore := stack.Find(adopted, stack.Core)
	asked, err := r.roster(ctx)
	return !hasCore && !asked.withoutBuiltIn, err
}

// EnsureInventory installs the CRD of clusterctl's inventory, unless clusterctl has.
func (r *Runner) EnsureInventory(ctx context.Context) error {
	crd, err := inventory.CRD()
	if err != nil {
		return err
	}
	if exists, err := inventory.IsForeign(ctx, r.Client, crd.GetName()); exists || err != nil {
		return err
	}
	return r.apply(ctx, "inventory", crd)
}

// RecordBuiltIn has the inventory name the built-in Cluster API for just as long as it runs.
func (r *Runner) RecordBuiltIn(ctx context.Context, version string) error {
	if !r.BuiltIn {
		return r.remove(ctx, inventoryKind, namespace, builtInPurpose)
	}
	for _, entry := range inventory.BuiltIn(version) {
		if err := r.apply(ctx, builtInPurpose, entry); err != nil {
			return err
		}
	}
	return nil
}
