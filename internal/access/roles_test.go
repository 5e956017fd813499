package access

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

func TestInspectorsOnlyReadWholeObjectsByName(t *testing.T) {
	for _, rule := range slices.Concat(inspectorRules, tenantRoles[0].adds) {
		assert.Subset(t, []string{"get", "list", "watch"}, rule.Verbs)
		for _, resource := range slices.Concat(rule.Resources, rule.APIGroups) {
			assert.NotRegexp(t, `[*/]|secrets|configmaps|kubeadm|bootstrap|certificates|revisions`, resource)
		}
	}
}

func TestARoleIsWrittenOnlyIfItDiffers(t *testing.T) {
	c := fake.NewClientBuilder().Build()
	ensure := func() *rbacv1.ClusterRole {
		require.NoError(t, ensureTenantRole(t.Context(), c, v1.RoleViewer))
		role := &rbacv1.ClusterRole{}
		require.NoError(t, c.Get(t.Context(), client.ObjectKey{Name: "slipway:tenant:viewer"}, role))
		return role
	}
	first := ensure()
	assert.Equal(t, first.ResourceVersion, ensure().ResourceVersion)

	widened := first.DeepCopy()
	widened.Rules = append(widened.Rules, allow(read, "", "secrets"))
	require.NoError(t, c.Update(t.Context(), widened))
	assert.Equal(t, first.Rules, ensure().Rules)
}
