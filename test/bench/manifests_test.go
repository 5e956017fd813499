//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/slipway-k8s/slipway/internal/plane"
)

// manifests are upstream's CRDs and webhook settings, whole, with what its
// kustomize files would add. Reading them is not timed.
type manifests struct {
	crds     []*apiextensionsv1.CustomResourceDefinition
	webhooks []client.Object
}

func readManifests(b *testing.B, module string, home plane.Home) (m manifests) {
	authority, err := os.ReadFile(home.PKI(plane.InternalAuthority))
	require.NoError(b, err)
	for i, manager := range managers {
		config, base := filepath.Join(module, manager, "config"), fmt.Sprintf("https://127.0.0.1:%d", webhookPort(i))
		paths, err := filepath.Glob(filepath.Join(config, "crd", "bases", "*.yaml"))
		require.NoError(b, err)
		for _, path := range paths {
			crd := &apiextensionsv1.CustomResourceDefinition{}
			require.NoError(b, yaml.Unmarshal([]byte(read(b, path)), crd))
			crd.Labels = map[string]string{"cluster.x-k8s.io/v1beta2": "v1beta2"}
			crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter, Webhook: &apiextensionsv1.WebhookConversion{
				ConversionReviewVersions: []string{"v1"},
				ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: new(base + "/convert"), CABundle: authority},
			}}
			m.crds = append(m.crds, crd)
		}

		documents := strings.Split(read(b, filepath.Join(config, "webhook", "manifests.yaml")), "---\n")
		require.Len(b, documents, 3)
		mutating, validating := &admissionv1.MutatingWebhookConfiguration{}, &admissionv1.ValidatingWebhookConfiguration{}
		require.NoError(b, yaml.Unmarshal([]byte(documents[1]), mutating))
		require.NoError(b, yaml.Unmarshal([]byte(documents[2]), validating))
		point := func(config *admissionv1.WebhookClientConfig) {
			*config = admissionv1.WebhookClientConfig{URL: new(base + *config.Service.Path), CABundle: authority}
		}
		for n := range mutating.Webhooks {
			point(&mutating.Webhooks[n].ClientConfig)
		}
		for n := range validating.Webhooks {
			point(&validating.Webhooks[n].ClientConfig)
		}
		mutating.Name = strings.ReplaceAll(manager, "/", "-")
		validating.Name = mutating.Name
		m.webhooks = append(m.webhooks, mutating, validating)
	}
	return m
}

// install creates everything at once, as Slipway does.
func (m manifests) install(b *testing.B, admin client.Client) {
	var group errgroup.Group
	for _, webhooks := range m.webhooks {
		group.Go(func() error { return admin.Create(b.Context(), webhooks) })
	}
	for _, crd := range m.crds {
		group.Go(func() error { return admin.Create(b.Context(), crd) })
	}
	require.NoError(b, group.Wait())
	for _, crd := range m.crds {
		require.Eventually(b, func() bool {
			return admin.Get(b.Context(), client.ObjectKeyFromObject(crd), crd) == nil && apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established)
		}, time.Minute, 20*time.Millisecond, crd.Name)
	}
}

func read(b *testing.B, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(b, err)
	return string(data)
}
