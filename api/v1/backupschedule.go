package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Kinds that only the manager and its commands write.
const (
	KindClusterRevision = "ClusterRevision"
	KindBackupSchedule  = "BackupSchedule"
)

// ReasonBackupFailed is in the conditions of a BackupSchedule, and of a Stack that waits for a backup.
const ReasonBackupFailed = "BackupFailed"

// BackupSchedule has the manager save all that it holds: at intervals, once it
// has a new cluster, and before the Stack is upgraded.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=slipway
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9-]{1,40}$')",message="use at most 40 lower-case letters, digits and dashes for the name"
// +kubebuilder:printcolumn:name="To",type=string,JSONPath=`.spec.to`
// +kubebuilder:printcolumn:name="Last",type=date,JSONPath=`.status.last.time`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type BackupSchedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec says where backups go, and how often.
	Spec BackupScheduleSpec `json:"spec"`
	// Status has the last one.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status BackupScheduleStatus `json:"status,omitzero"`
}

// BackupScheduleSpec says where backups go, and how often.
type BackupScheduleSpec struct {
	// To is s3://BUCKET/FOLDER, or the absolute path of a folder on an embedded plane's host.
	// +kubebuilder:validation:MaxLength=900
	To string `json:"to"`
	// S3 says how to reach the bucket.
	// +optional
	S3 S3Server `json:"s3,omitzero"`
	// Credentials names a Secret in slipway-system with accessKeyID and secretAccessKey.
	// +optional
	Credentials string `json:"credentials,omitempty"`
	// Recipients are age public keys, each of whose private keys opens a backup.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	Recipients []string `json:"recipients"`
	// Every is the interval, such as 6h, of at least a minute.
	Every string `json:"every"`
	// KeepFor is the age, such as 720h, at which this schedule's backups are deleted. The newest always stays.
	KeepFor string `json:"keepFor"`
}

// S3Server is a store that speaks S3.
type S3Server struct {
	// URL is its address, such as https://s3.example.org.
	// +optional
	URL string `json:"url,omitempty"`
	// Region is asked of the server if it is left out.
	// +optional
	Region string `json:"region,omitempty"`
	// CABundle holds further authorities to trust, in PEM form.
	// +optional
	CABundle string `json:"caBundle,omitempty"`
}

// BackupScheduleStatus has the last backup.
type BackupScheduleStatus struct {
	Status `json:",inline"`

	// Last is the last one that was stored.
	// +optional
	Last *StoredBackup `json:"last,omitempty"`
	// Attempt is the value of the annotation slipway.dev/attempt that was last taken up. A new one asks for a backup at once.
	// +optional
	Attempt string `json:"attempt,omitempty"`
}

// StoredBackup is a backup that a schedule has made.
type StoredBackup struct {
	// Time is when it was taken.
	Time metav1.Time `json:"time"`
	// Location is its path or URL.
	Location string `json:"location"`
	// Generation is that of the spec which it was made by.
	Generation int64 `json:"generation"`
	// Clusters is a hash of the IDs of the running clusters in it.
	Clusters string `json:"clusters"`
}

// BackupScheduleList is a list of BackupSchedules.
//
// +kubebuilder:object:root=true
type BackupScheduleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []BackupSchedule `json:"items"`
}
