package proxmox

import (
	"context"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// bootDataDrive is where the provider mounts a machine's boot data, whatever is there.
const bootDataDrive = "ide0"

// CheckImage implements site.Connection.
func (c *connection) CheckImage(ctx context.Context, r finding.Report, _ *v1.SiteSpec, image v1.NodeImageSpec) {
	copies := c.copiesOf(ctx, image.Ref)
	if len(copies) == 0 {
		c.reportNoTemplate(ctx, r, image.Ref)
	}
	site.Together(copies, func(template *resource) {
		site.All(func() { _, _ = c.config(ctx, template) }, func() { c.has(ctx, templateRole, "/vms/"+idOf(template)) }, func() { c.askHosts(ctx, []string{template.Node}) })
	})
	for _, template := range copies {
		site.CheckMarks(r, describeVM(template), "the tag kube-v"+image.Version, marksOf(template), image)
		config, err := c.config(ctx, template)
		if err != nil {
			r.Warn(site.NotChecked("the hardware of "+describeVM(template), err))
		} else {
			checkHardware(r, template, config, image)
		}
		// Proxmox refuses to clone a VM that is plugged into a bridge which the token may not use.
		bridges := grant{role: bridgeRole}
		for _, plug := range config.plugs() {
			bridges.paths = append(bridges.paths, c.bridgePaths(ctx, template.Node, plug)...)
		}
		c.checkGrants(ctx, r, grant{templateRole, []string{"/vms/" + idOf(template)}}, bridges)
	}
}

func (c *connection) reportNoTemplate(ctx context.Context, r finding.Report, ref string) {
	in := c.inventory(ctx)
	if plain := in.guests().where(func(vm *resource) bool { return vm.Type == "qemu" && vm.Name == ref }); plain != nil {
		r.Error(describeVM(plain[0])+" is not a template", "on that host, run: qm template "+idOf(plain[0]))
		return
	}
	cure := pick(ref, in.templates().list(func(template *resource) string { return template.Name }))
	if !c.has(ctx, guestRole, "/vms") {
		cure += "; or let it see them: " + c.howToGrant(grant{guestRole, []string{"/vms"}})
	}
	r.Error("the token sees no template "+finding.Quote(ref), cure)
}

func marksOf(template *resource) []site.Mark {
	var marks []site.Mark
	for _, tag := range tagsOf(template) {
		marks = append(marks, site.Mark{Kind: "tag", Text: tag})
	}
	return append(marks, site.Mark{Kind: "name", Text: template.Name})
}

func checkHardware(r finding.Report, template *resource, config vmConfig, image v1.NodeImageSpec) {
	name := describeVM(template)
	if config.bootDisk() == "" {
		r.Error(name+" has no disk", "use another template")
	}
	if slices.Contains(config.disks(), bootDataDrive) {
		r.Error(fmt.Sprintf("%s has a disk at %s, where a machine's boot data goes", name, bootDataDrive), "attach that disk as scsi0")
	}
	if !config.hasAgent() && image.OS != v1.BootstrapTalos {
		r.Error(name+" has the QEMU guest agent switched off, and the provider would wait for it for ever",
			fmt.Sprintf("see that the image has qemu-guest-agent, and on that host run: qm set %s --agent 1", idOf(template)))
	}
	if config.arch() != image.Arch {
		r.Error(fmt.Sprintf("%s is for %s, and is declared to be for %s", name, config.arch(), image.Arch), "declare what the template holds, or use another")
	}
	if !strings.HasPrefix(config.text("scsihw"), "virtio-scsi") {
		r.Warn(describeVM(template)+" has no VirtIO SCSI controller, without which the storage driver attaches no volume", "on that host, run: qm set "+idOf(template)+" --scsihw virtio-scsi-single")
	}
}
