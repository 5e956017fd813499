package operate

import (
	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// Upgrade moves a cluster, or one group, to another version or image. Refresh also needs a Request.
type Upgrade struct {
	To, Image, Group string
	Refresh          bool
}

// Edit changes a cluster in memory, or refuses.
func (o Upgrade) Edit(cluster *v1.ManagedCluster) error {
	switch _, ok := spec.ParseVersion(o.To); {
	case o.To != "" && !ok:
		return Refuse("--to %s is not a Kubernetes version; give one such as 1.34 or 1.34.3", finding.Quote(o.To))
	case o.To == "" && o.Image == "" && !o.Refresh:
		return Refuse("say what to upgrade to: --to VERSION, --image NAME or --refresh")
	case o.Group != "" && o.Refresh:
		return Refuse("a refresh is of the whole cluster; leave out --group")
	case o.Group == names.ControlPlane:
		return Refuse("the control plane has the cluster's version; leave out --group, after giving groups that should stay a version of their own")
	}
	version, image := &cluster.Spec.Version, &cluster.Spec.Image
	if o.Group != "" {
		if err := CheckGroup(cluster, o.Group); err != nil {
			return err
		}
		listGroups(cluster)
		group := &cluster.Spec.NodeGroups[spec.FindGroup(&cluster.Spec, o.Group)]
		version, image = &group.Version, &group.Image
	}
	if o.To != "" && o.To != *version {
		// An image that was named holds the old version.
		*version, *image = o.To, ""
	}
	if o.Image != "" {
		*image = o.Image
	}
	return nil
}
