package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterRevision records what a ManagedCluster of the same name resolved to.
// It is the renderer's only input, so a newer image, an edited Site or a new
// default replaces no machine. Only the manager writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=`.spec.id`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.image.version`
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.spec.imageName`
// +kubebuilder:printcolumn:name="Hold",type=string,JSONPath=`.hold.state`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec holds the resolved values.
	Spec ClusterRevisionSpec `json:"spec"`
	// Hold is there while the manager must leave the cluster alone.
	// +optional
	Hold *Hold `json:"hold,omitempty"`
	// HostsManager is true of the cluster that this manager runs in.
	// +optional
	HostsManager bool `json:"hostsManager,omitempty"`
}

// ClusterRevisionSpec holds resolved values, with every default filled in. The specs
// in it have no schema here: only the manager writes them, and each copy would cost the API server memory.
type ClusterRevisionSpec struct {
	// ID is the cluster's short, unique and unchanging identity.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="id is immutable"
	ID string `json:"id"`

	// Renderer is the revision of the rules that turn this record into Cluster API objects.
	Renderer int32 `json:"renderer"`

	// Cluster is the last ManagedCluster spec that passed every check, merged with its template.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Cluster ManagedClusterSpec `json:"cluster"`

	// Site is the Site's spec from when the cluster was made or last refreshed.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Site SiteSpec `json:"site"`

	// ImageName is the name of the NodeImage that was chosen.
	ImageName string `json:"imageName"`

	// Image is that NodeImage's spec. Its version is the cluster's.
	Image NodeImageSpec `json:"image"`

	// HostedVersion is the Kubernetes that a hosted control plane began with, or last finished a step at.
	// +optional
	HostedVersion string `json:"hostedVersion,omitempty"`

	// GroupImages holds the image of each node group that has another.
	// +optional
	GroupImages map[string]ChosenImage `json:"groupImages,omitempty"`

	// ImageLocations says where the site's checks found each group's images.
	// +optional
	// +listType=atomic
	ImageLocations []ImageLocation `json:"imageLocations,omitempty"`

	// Reserved is what the cluster holds of the Site's pools.
	// +optional
	Reserved Reservation `json:"reserved,omitzero"`

	// AddonPins holds the built-in add-ons' releases, for each minor from the one that ran to the cluster's own.
	// +optional
	// +listType=atomic
	AddonPins []AddonPin `json:"addonPins,omitempty"`

	// Facts is what the site's checks found out for the add-ons.
	// +optional
	Facts SiteFacts `json:"facts,omitzero"`

	// WithoutSurge names the groups for which the last checks found no spare host.
	// +optional
	// +listType=set
	WithoutSurge []string `json:"withoutSurge,omitempty"`

	// Template is the ClusterTemplate's spec from when it was last taken.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Template *ManagedClusterSpec `json:"template,omitempty"`

	// Autoscalers holds a release for each minor from the one that ran to the cluster's own,
	// if a group autoscales. Such a group's replicas, in the cluster above, is its maximum.
	// +optional
	// +listType=atomic
	Autoscalers []AutoscalerPin `json:"autoscalers,omitempty"`

	// Request is the serial of the last request that was taken up.
	// +optional
	Request int32 `json:"request,omitempty"`

	// Replacements holds, by group, the serial of the last request to replace it.
	// It enters the name of the group's machine template.
	// +optional
	Replacements map[string]int32 `json:"replacements,omitempty"`

	// Rollout holds what is left of the plan that leads to this revision.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`

	// Failures counts, by group, the machines in a row that failed their health checks.
	// +optional
	Failures map[string]Failures `json:"failures,omitempty"`
}

// ChosenImage is a NodeImage as a cluster records it.
type ChosenImage struct {
	// Name is the NodeImage's name.
	Name string `json:"name"`
	// Spec is its spec.
	Spec NodeImageSpec `json:"spec"`
}

// ImageLocation is what an image's ref meant at the site, for one group. An
// image that takes over the name later replaces no machine.
type ImageLocation struct {
	// Group is the node group's name, or "control-plane".
	Group string `json:"group"`
	// Ref is the NodeImage's.
	Ref string `json:"ref"`
	// ID is the site's own identifier of the image.
	ID string `json:"id"`
	// Host has the image, where images belong to a host.
	// +optional
	Host string `json:"host,omitempty"`
	// Disk is the device that the image boots from.
	// +optional
	Disk string `json:"disk,omitempty"`
}

// Rollout is the unfinished part of a plan.
type Rollout struct {
	// Steps are in order. Those with the first one's number are under way.
	// +listType=atomic
	Steps []RolloutStep `json:"steps"`
	// Since is when those began.
	Since metav1.Time `json:"since"`
	// Images names the NodeImages that machines may run until the rollout ends.
	// +optional
	// +listType=set
	Images []string `json:"images,omitempty"`
}

// RolloutStep brings one group to a size and an image.
type RolloutStep struct {
	// Step is the number that the plan gave it.
	Step int32 `json:"step"`
	// Group is the node group's name, or "control-plane".
	Group string `json:"group"`
	// Replicas is the group's size after the step.
	Replicas int32 `json:"replicas"`
	// Image is set where the step stops short of the revision's own image.
	// +optional
	Image *ChosenImage `json:"image,omitempty"`
	// Remove names the machines that go first.
	// +optional
	// +listType=atomic
	Remove []string `json:"remove,omitempty"`
	// Delete names machines that are up to date, and are replaced on request.
	// +optional
	// +listType=atomic
	Delete []string `json:"delete,omitempty"`
}

// Failures counts failed machines, each of which was made after the last had failed.
type Failures struct {
	// Count is their number.
	Count int32 `json:"count"`
	// Last is when the last one failed.
	Last metav1.Time `json:"last"`
}

// ImageOf returns the image of a node group or of the control plane.
func (r *ClusterRevisionSpec) ImageOf(group string) ChosenImage {
	if image, ok := r.GroupImages[group]; ok {
		return image
	}
	return ChosenImage{Name: r.ImageName, Spec: r.Image}
}

// ImageAt returns the image that a step brings its group to.
func (r *ClusterRevisionSpec) ImageAt(step RolloutStep) ChosenImage {
	if step.Image != nil {
		return *step.Image
	}
	return r.ImageOf(step.Group)
}

// LocationOf returns where a group's image was found. Offline and on a simulated plane, nothing looks.
func (r *ClusterRevisionSpec) LocationOf(group, ref string) (ImageLocation, bool) {
	for _, location := range r.ImageLocations {
		if location.Group == group && location.Ref == ref {
			return location, true
		}
	}
	return ImageLocation{}, false
}

// Steps returns the steps that are left, if any.
func (r *ClusterRevisionSpec) Steps() []RolloutStep {
	if r == nil || r.Rollout == nil {
		return nil
	}
	return r.Rollout.Steps
}

// ClusterRevisionList is a list of ClusterRevisions.
//
// +kubebuilder:object:root=true
type ClusterRevisionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ClusterRevision `json:"items"`
}
