package cli

import (
	"context"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (a *app) warnOfGitOps(ctx context.Context, m *manager, stored, next *v1.ManagedCluster) error {
	switch owner, err := m.GitOpsOwner(ctx, stored); {
	case err != nil:
		return err
	case owner == "":
	case spec.SameSpec(stored, next):
		a.sayf("warning: %s owns %s, and its source will have no record of this", owner, label(spec.Ref(stored)))
	default:
		a.sayf("warning: %s owns %s, and may undo this\n  fix: make the same change in its source", owner, label(spec.Ref(stored)))
	}
	return nil
}
