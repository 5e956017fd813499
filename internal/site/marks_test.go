package site_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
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

func TestATalosImageIsHeldToItsOwnVersion(t *testing.T) {
	talos := v1.NodeImageSpec{OS: "talos", Talos: v1.TalosImage{Version: "1.12.6"}}
	for name, want := range map[string]string{
		"talos-v1.12.6-nocloud": "", "Talos_1.11.6": "holds Talos 1.11.6", "talos": "1.12.6 is taken on trust", "ubuntu-2404-kube-v1.35.9": "is marked as ubuntu",
	} {
		var findings finding.List
		site.CheckMarks(findings.About(v1.ObjectRef{}), "it", "", []site.Mark{{Kind: "name", Text: name}}, talos)
		require.Contains(t, fmt.Sprint(findings), want, name)
		require.Equal(t, want == "", findings == nil, name)
	}
	require.Empty(t, site.Describe("talos", "", site.Mark{Kind: "name", Text: "talos"}, site.Mark{Kind: "tag", Text: "v1.12.6"}).Version, "that is no Kubernetes")
}
