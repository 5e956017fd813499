package site_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-k8s/slipway/internal/site"
)

func TestOnlyAVersionOfKubernetesIsTakenForOne(t *testing.T) {
	for text, want := range map[string]string{
		"ubuntu-2404-kube-v1.35.9": "1.35.9", "v1.35.9": "1.35.9", "K8s_1.30.14-efi": "1.30.14", "kubernetes-version-1-34-3": "1.34.3",
		"containerd-1.7.2-kube-v1.33.0": "1.33.0", "talos-v1.9.5": "", "kube-v1.35": "", "ubuntu-24.04.1": "", "ip_net0_1.2.3.4": "",
	} {
		got := ""
		for _, claim := range site.Claims(site.Mark{Text: text}) {
			got = claim.Version
		}
		require.Equal(t, want, got, text)
	}
}
