package addon

import (
	"cmp"
	"path"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

type fluxValues struct {
	ClusterDomain string `json:"clusterDomain"`
}

type gitRepository struct {
	URL string `json:"url"`
	Ref struct {
		Branch string `json:"branch"`
	} `json:"ref"`
	Interval string `json:"interval"`
	Secret   named  `json:"secretRef,omitzero"`
}

type kustomization struct {
	Source struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
	} `json:"sourceRef"`
	Path           string     `json:"path"`
	Interval       string     `json:"interval"`
	Prune          bool       `json:"prune"`
	DeletionPolicy string     `json:"deletionPolicy"`
	Decryption     decryption `json:"decryption,omitzero"`
}

type decryption struct {
	Provider string `json:"provider"`
	Secret   named  `json:"secretRef"`
}

func (b *builder) flux() {
	// The repository and its Kustomization have the name that "flux bootstrap" gives them, which many repositories refer to.
	const name = "flux-system"
	asked := b.asked.Flux
	from := block{"flux", asked.Addon}
	if !from.IsOn() {
		return
	}
	b.release(from, v1.StageSystem, site.Release{Name: "flux", Component: "flux-chart", Namespace: name, Values: fluxValues{b.Revision.Cluster.Network.Domain}}, b.onWorkers())
	if asked.URL == "" {
		return
	}
	repository := gitRepository{URL: asked.URL, Interval: "1m"}
	repository.Ref.Branch = cmp.Or(asked.Branch, "main")
	// Switching Flux off must not delete all that it has applied.
	sync := kustomization{Path: "." + path.Clean("/"+asked.Path), Interval: "10m", Prune: true, DeletionPolicy: "Orphan"}
	sync.Source.Kind, sync.Source.Name = "GitRepository", name
	var keys []v1.SecretCopy
	if asked.DeployKey != "" {
		keys, repository.Secret = append(keys, v1.SecretCopy{From: asked.DeployKey, Name: name}), named{name}
	}
	if asked.SOPSKey != "" {
		keys, sync.Decryption = append(keys, v1.SecretCopy{From: asked.SOPSKey, Name: "sops-keys"}), decryption{"sops", named{"sops-keys"}}
	}
	if len(keys) > 0 {
		b.addons = append(b.addons, v1.ClusterAddonSpec{Name: "flux-keys", Namespace: name, Field: from.field(), Stage: v1.StageSecrets, Secrets: keys, Unmanaged: from.IsUnmanaged()})
	}
	b.settings(from, "flux-sync", name,
		newObject("source.toolkit.fluxcd.io/v1", "GitRepository", name, repository), newObject("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, sync))
}
