package v1alpha1

// Reasons of the Ready condition of LocalClusters and LocalMachines.
const (
	// ReadyReason goes with Ready=True.
	ReadyReason = "Ready"
	// HostNotReadyReason means that the host lacks a prerequisite.
	HostNotReadyReason = "HostNotReady"
	// NotOwnerReason means that the ID or name is taken on the host.
	NotOwnerReason = "NotOwner"
	// ProvisioningFailedReason covers other failures, which are retried.
	ProvisioningFailedReason = "ProvisioningFailed"
	// DeletionFailedReason means that something on the host will not go yet.
	DeletionFailedReason = "DeletionFailed"
)

// Reasons that only a LocalMachine's Ready condition has.
const (
	// WaitingForClusterInfrastructureReason means that the network is not up.
	WaitingForClusterInfrastructureReason = "WaitingForClusterInfrastructure"
	// WaitingForBootstrapDataReason means that Cluster API has not yet said what to run.
	WaitingForBootstrapDataReason = "WaitingForBootstrapData"
	// ImageNotFoundReason means that the node image is not in the site's directory.
	ImageNotFoundReason = "ImageNotFound"
	// ClusterFullReason means that no address or pod range is free.
	ClusterFullReason = "ClusterFull"
	// BootstrappingReason means that cloud-init and kubeadm are at work.
	BootstrappingReason = "Bootstrapping"
	// BootstrapFailedReason means that they ended without success. It is final.
	BootstrapFailedReason = "BootstrapFailed"
	// StoppedReason means that the machine died. It is not restarted.
	StoppedReason = "Stopped"
	// MissingReason means that the machine's disk is gone. It is final.
	MissingReason = "Missing"
)
