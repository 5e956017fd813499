package metal3

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-k8s/slipway/internal/site/hosts"
	"github.com/slipway-k8s/slipway/internal/site/kube"
)

var bareMetalHosts = schema.GroupVersionResource{Group: "metal3.io", Version: "v1alpha1", Resource: "baremetalhosts"}

// host is what is read of a BareMetalHost.
type host struct {
	kube.Object
	Spec   struct{ ConsumerRef *corev1.ObjectReference }
	Status struct {
		ErrorType, ErrorMessage string
		PoweredOn               bool
		// Ironic gives the ID when it registers the host.
		Provisioning struct{ State, ID string }
		Hardware     struct {
			RAMMebibytes int64
			CPU          struct {
				Arch  string
				Count int32
			}
			Storage []struct{ SizeBytes int64 }
			NICs    []card
		}
	}
}

type card struct{ Name string }

func (h host) state() string {
	return cmp.Or(h.Status.Provisioning.State, "not yet seen by the operator")
}

// machine is the name of the one that has the host, or "".
func (h host) machine() string {
	if consumer := h.Spec.ConsumerRef; consumer != nil && consumer.Kind == "Metal3Machine" {
		return consumer.Name
	}
	return ""
}

// busy gives the provider's reasons to pass a host over.
func (h host) busy() string {
	has := func(annotation string) bool { return metav1.HasAnnotation(h.ObjectMeta, annotation) }
	switch {
	case h.Spec.ConsumerRef != nil:
		return "in use"
	case h.DeletionTimestamp != nil:
		return "being deleted"
	case h.Status.ErrorMessage != "":
		return "with an error"
	case has("baremetalhost.metal3.io/paused"):
		return "paused"
	case has("capm3.metal3.io/unhealthy"), has("capi.metal3.io/unhealthy"):
		return "marked unhealthy"
	case metav1.HasLabel(h.ObjectMeta, "infrastructure.cluster.x-k8s.io/node-reuse"):
		return "kept for reuse"
	case h.state() != "available" && h.state() != "ready":
		return h.state()
	}
	return ""
}

func (h host) hardware() hosts.Hardware {
	found := h.Status.Hardware
	hardware := hosts.Hardware{CPU: found.CPU.Count, Memory: found.RAMMebibytes << 20, Arch: map[string]string{"x86_64": "amd64", "aarch64": "arm64"}[found.CPU.Arch]}
	for _, disk := range found.Storage {
		hardware.Disk = max(hardware.Disk, disk.SizeBytes)
	}
	return hardware
}
