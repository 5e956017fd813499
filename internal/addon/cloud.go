package addon

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
)

// Credentials is the name of the add-on that holds the cloud's.
const Credentials = "cloud-credentials"

func (b *builder) cloud() {
	if b.Cloud == nil {
		return
	}
	before := len(b.addons)
	if from := (block{"cloudController", b.asked.CloudController}); from.IsOn() && b.Cloud.CloudController.Name != "" {
		b.release(from, v1.StageCloud, b.Cloud.CloudController, v1.AddonPods{Placement: v1.PlaceEarly, APIServer: b.Endpoint.String(), CallCloud: true})
	}
	if from := (block{"storage", b.asked.Storage.Addon}); from.IsOn() {
		b.driver(from, "block", b.Cloud.Disks, new(cmp.Or(b.asked.Storage.DefaultType, b.Cloud.Disks.Default)))
	}
	if from := (block{"sharedStorage", b.asked.SharedStorage}); !from.IsOff() && b.asked.Storage.IsOn() || from.IsOn() {
		b.driver(from, "share", b.Cloud.Shares, nil)
	}
	if users := b.addons[before:]; len(users) > 0 {
		b.addons = append(b.addons, v1.ClusterAddonSpec{
			Name: Credentials, Namespace: metav1.NamespaceSystem, Field: "spec.addons", Stage: v1.StageSecrets, CloudCredentials: true,
			// While one release is Slipway's, it needs them kept fresh.
			Unmanaged: !slices.ContainsFunc(users, func(user v1.ClusterAddonSpec) bool { return !user.Unmanaged }),
		})
	}
}

// driver adds one, and its classes. Those of disks have a default.
func (b *builder) driver(from block, prefix string, driver site.Driver, defaultType *string) {
	for i, release := range driver.Releases {
		switch {
		case len(driver.Types) == 0:
			b.components = append(b.components, Component{Name: release.Component, Field: from.field(), Unused: true})
		case i < len(driver.Releases)-1:
			b.release(from.beside(), v1.StageSystem, release, v1.AddonPods{Placement: v1.PlaceAnywhere})
		default:
			b.release(from, v1.StageSystem, release, v1.AddonPods{Placement: v1.PlaceAnywhere, CallCloud: true})
		}
	}
	var classes []any
	var taken []string
	for _, kind := range driver.Types {
		class := storagev1.StorageClass{
			TypeMeta:    metav1.TypeMeta{APIVersion: storagev1.SchemeGroupVersion.String(), Kind: "StorageClass"},
			ObjectMeta:  metav1.ObjectMeta{Name: names.StorageClass(prefix, kind.Name, taken)},
			Provisioner: driver.Provisioner, Parameters: kind.Parameters,
			AllowVolumeExpansion: new(true), ReclaimPolicy: new(corev1.PersistentVolumeReclaimDelete), VolumeBindingMode: new(storagev1.VolumeBindingImmediate),
		}
		if defaultType != nil {
			// A disk has to be where its pod is.
			class.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
			if kind.Name == *defaultType {
				class.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
			}
		}
		classes, taken = append(classes, class), append(taken, class.Name)
	}
	if len(classes) > 0 {
		b.settings(from, prefix+"-classes", metav1.NamespaceSystem, classes...)
	}
}
