package local

import localv1 "github.com/slipway-k8s/slipway/api/local/v1alpha1"

// IsDeadEnd implements site.Provider.
func (Provider) IsDeadEnd(reason string) bool {
	switch reason {
	case localv1.BootstrapFailedReason, localv1.ClusterFullReason, localv1.HostNotReadyReason, localv1.ImageNotFoundReason,
		localv1.MissingReason, localv1.NotOwnerReason, localv1.ProvisioningFailedReason, localv1.StoppedReason:
		return true
	}
	return false
}
