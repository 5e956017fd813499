package spec

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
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
	if cpu := *size.CPU; cpu < floor.cpu || cpu > maxCPU {
		r.Field("cpu").Error(fmt.Sprintf("%s cannot have %s", floor.role, finding.Count(cpu, "core")),
			fmt.Sprintf("give it %d to %d", floor.cpu, maxCPU))
	}
	validateSize(r.Field("memory"), size.Memory, floor.memory, floor.role)
	if size.Disk != "" {
		validateSize(r.Field("disk"), size.Disk, "5Gi", floor.role)
	}
}

func validateSize(r finding.Report, text, least, role string) {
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
