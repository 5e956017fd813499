package spec

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/names"
)

const maxCPU = 512

var (
	// sizePattern is narrower than a Kubernetes quantity, in which 4096 is
	// four kilobytes and 512m is half a byte.
	sizePattern = regexp.MustCompile(`^\d{1,9}(\.\d{1,3})?[MGT]i?$`)
	bareNumber  = regexp.MustCompile(`^\d+(\.\d+)?$`)
	nearlySize  = regexp.MustCompile(`(?i)^(\d{1,9}(?:\.\d{1,3})?) ?([mgt])i?b?$`)

	maxSize = resource.MustParse("64Ti")
)

// sizeFloor is the least that a kind of machine runs on.
type sizeFloor struct {
	role   string
	cpu    int32
	memory string
}

var (
	// kubeadm's preflight check refuses a smaller control plane.
	controlPlaneFloor = sizeFloor{role: "a control-plane machine", cpu: 2, memory: "1700Mi"}
	workerFloor       = sizeFloor{role: "a worker", cpu: 1, memory: "512Mi"}
)

// ParseSize reads a size that has a unit, such as 4Gi.
func ParseSize(text string) (resource.Quantity, bool) {
	if !sizePattern.MatchString(text) {
		return resource.Quantity{}, false
	}
	size, err := resource.ParseQuantity(text)
	// Rounding to whole bytes gives 1.1Gi a form that every provider accepts.
	return *resource.NewQuantity(size.Value(), resource.BinarySI), err == nil && size.Cmp(maxSize) <= 0
}

func validateMachineSize(r finding.Report, size v1.MachineSize, floor sizeFloor) {
	switch {
	case size.Flavor == "":
		validateCapacity(r, *size.CPU, size.Memory, floor)
	case size.CPU != nil || size.Memory != "":
		r.Field("flavor").Error("a flavor fixes cpu and memory", "give either the flavor or those")
	default:
		validateLength(r.Field("flavor"), "the flavor", len(size.Flavor), maxRefLength, "it")
	}
	if size.Disk != "" {
		ValidateSize(r.Field("disk"), size.Disk, "5Gi", floor.role)
	}
}

func validateCapacity(r finding.Report, cpu int32, memory string, floor sizeFloor) {
	if cpu < floor.cpu || cpu > maxCPU {
		r.Field("cpu").Error(fmt.Sprintf("%s cannot have %s", floor.role, finding.Count(cpu, "core")),
			fmt.Sprintf("give it %d to %d", floor.cpu, maxCPU))
	}
	ValidateSize(r.Field("memory"), memory, floor.memory, floor.role)
}

// ValidateFlavor checks that a flavor is large enough for a group's machines.
func ValidateFlavor(r finding.Report, group, name string, cpu int32, bytes int64) {
	floor := workerFloor
	if group == names.ControlPlane {
		floor = controlPlaneFloor
	}
	if least := resource.MustParse(floor.memory); cpu < floor.cpu || bytes < least.Value() {
		r.Error(fmt.Sprintf("flavor %s has %s and %dMi, too little for %s", finding.Quote(name), finding.Count(cpu, "core"), bytes>>20, floor.role),
			fmt.Sprintf("choose one with at least %s and %s", finding.Count(floor.cpu, "core"), floor.memory))
	}
}

// RefuseFlavors is for a kind of site that has none. The report is about the cluster's spec.
func RefuseFlavors(r finding.Report, cluster *v1.ManagedClusterSpec) {
	refuse := func(at finding.Report, size v1.MachineSize) {
		if size.Flavor != "" {
			at.Field("size.flavor").Error("this kind of site has no flavors", "give cpu and memory")
		}
	}
	refuse(r.Field("controlPlane"), cluster.ControlPlane.Size)
	for i, group := range cluster.NodeGroups {
		refuse(r.Field("nodeGroups").Index(i), group.Size)
	}
}

// Units returns a size in whole units, rounded up. What is no size has 0.
func Units(size string, unit int64) int64 {
	quantity, _ := ParseSize(size)
	return (quantity.Value() + unit - 1) / unit
}

// ValidateSize checks a size with a unit, and that it is at least what its role needs.
func ValidateSize(r finding.Report, text, least, role string) {
	size, ok := ParseSize(text)
	near := nearlySize.FindStringSubmatch(text)
	switch {
	case ok && size.Cmp(resource.MustParse(least)) < 0:
		r.Error(text+" is too little for "+role, "give it at least "+least)
	case ok:
	case sizePattern.MatchString(text):
		r.Error(text+" is too large", "give it at most "+maxSize.String())
	case bareNumber.MatchString(text) && len(text) <= 6:
		r.Error(text+" has no unit", fmt.Sprintf("write %[1]sGi or %[1]sMi, whichever you mean", text))
	case near != nil:
		r.Error(finding.Quote(text)+" does not have a unit that Kubernetes uses for sizes", "write "+near[1]+strings.ToUpper(near[2])+"i")
	default:
		r.Error(finding.Quote(text)+" is not a size with a unit", "write a number and Mi, Gi or Ti, such as 4Gi")
	}
}
