package proxmox_test

import (
	"fmt"
	"testing"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site/proxmox/proxmoxtest"
	"github.com/slipway-k8s/slipway/internal/site/sitetest"
)

// slowLab adds 100 ms to each call. As the worst case, each group has a template and a host list of its own.
func slowLab(b *testing.B, groups int) *lab {
	return newLab(b).edit(func(l *lab, c *cloud) {
		c.Delay, l.cluster.Spec.NodeGroups = 100*time.Millisecond, nil
		for i := range groups {
			template, image := proxmoxtest.Template(8000+i, "1.34.3"), sampleImage("1.34.3")
			template.Name += fmt.Sprint("-build", i)
			image.Name, image.Spec.Ref = fmt.Sprint("build", i), template.Name
			group := v1.NodeGroup{Name: image.Name, Image: image.Name, Zone: l.site.Spec.Proxmox.Nodes[i%3]}
			c.Guests, l.more, l.cluster.Spec.NodeGroups = append(c.Guests, template), append(l.more, image), append(l.cluster.Spec.NodeGroups, group)
		}
		l.cluster.Spec.Image = l.image.Name
	})
}

func BenchmarkCheckingTenGroupsBesideOne(b *testing.B) {
	sitetest.TenGroupsBesideOne(b, func(groups int) func() {
		l := slowLab(b, groups)
		return func() { requireFindings(b, l.findings()) }
	})
}
