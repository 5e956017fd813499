// Package v1 holds Slipway's kinds.
//
// The schemas carry types and descriptions but few rules and no defaults. Both
// live in internal/spec, so that a file and an API request get the same answer.
//
// +kubebuilder:object:generate=true
// +groupName=slipway.dev
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the apiVersion of every kind in this package.
var GroupVersion = schema.GroupVersion{Group: "slipway.dev", Version: "v1"}

// The kinds that users write.
const (
	KindSite            = "Site"
	KindNodeImage       = "NodeImage"
	KindManagedCluster  = "ManagedCluster"
	KindClusterTemplate = "ClusterTemplate"
	KindStack           = "Stack"
)

// Labels on the Cluster API objects that Slipway renders.
const (
	// LabelClusterID names the owner. Slipway changes or deletes no object without it.
	LabelClusterID = "slipway.dev/cluster-id"
	// LabelNodeGroup names the node group of a MachineDeployment and its Machines.
	LabelNodeGroup = "slipway.dev/node-group"
)

// Condition types. Reconciling and Stalled are present only while true, as
// kstatus and the GitOps tools built on it expect.
const (
	// ConditionReady is true when the object is as its spec asks.
	ConditionReady = "Ready"
	// ConditionReconciling is true while work is under way.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true when nothing will improve until someone acts.
	ConditionStalled = "Stalled"
)

// Condition reasons.
const (
	ReasonReady                = "Ready"
	ReasonProvisioning         = "Provisioning"
	ReasonWaitingForNodes      = "WaitingForNodes"
	ReasonUnreachable          = "Unreachable"
	ReasonDeleting             = "Deleting"
	ReasonRetrying             = "Retrying"
	ReasonRefused              = "Refused"
	ReasonInfrastructureFailed = "InfrastructureFailed"
	ReasonControlPlaneLost     = "ControlPlaneLost"
	ReasonMachineFailed        = "MachineFailed"
	ReasonKubeletMismatch      = "KubeletMismatch"
	ReasonDeletionStuck        = "DeletionStuck"
	ReasonPaused               = "Paused"
	ReasonAwaitingApproval     = "AwaitingApproval"
	ReasonNotBooted            = "NotBooted"
	ReasonNodeDown             = "NodeDown"
	ReasonDrainBlocked         = "DrainBlocked"
	ReasonHealingStopped       = "HealingStopped"
	ReasonWaitingForAddons     = "WaitingForAddons"
	ReasonAddonFailed          = "AddonFailed"
	ReasonNotChecked           = "NotChecked"
	ReasonDeadlineExceeded     = "DeadlineExceeded"
)

// Status is the part of status that Site, NodeImage and ManagedCluster share.
type Status struct {
	// ObservedGeneration is the generation that the conditions describe.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions holds Ready and, while they are true, Reconciling or Stalled.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// AddToScheme registers the kinds of this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Site{}, &SiteList{},
		&NodeImage{}, &NodeImageList{},
		&ManagedCluster{}, &ManagedClusterList{},
		&ClusterTemplate{}, &ClusterTemplateList{},
		&ClusterRevision{}, &ClusterRevisionList{},
		&ClusterAddon{}, &ClusterAddonList{},
		&ClusterPlan{}, &ClusterPlanList{},
		&ClusterAccess{}, &ClusterAccessList{},
		&TenantAccess{}, &TenantAccessList{},
		&Stack{}, &StackList{},
		&BackupSchedule{}, &BackupScheduleList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
