package proxmox

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/bootlog"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	cloudInitLog = "/var/log/cloud-init-output.log"
	// recentTasks is how far back a host's tasks are read.
	recentTasks = 50
	maxFailures = 3
)

// task is a finished one.
type task struct {
	ID     string `json:"id"`
	Type   string `json:"type"`
	Status string `json:"status"`
}

// IsDeadEnd implements site.Provider. The provider sums all its reasons up as
// IssuesReported, so only the message tells a failure from a wait. After these
// it never takes the machine further; a start that failed, it tries again.
func (Provider) IsDeadEnd(_, message string) bool {
	_, said, ok := strings.Cut(message, "VirtualMachineProvisioned: ")
	return ok && slices.ContainsFunc([]string{"qmclone: ", "qmconfig: ", "cloud-init failed", "cannot reserve ", "expected VM name to match"},
		func(start string) bool { return strings.HasPrefix(said, start) })
}

// BootLog implements site.Connection.
func (c *connection) BootLog(ctx context.Context, revision *v1.ClusterRevisionSpec, machine string) []string {
	if err := c.Reach(ctx); err != nil {
		return []string{"not read: " + err.Error()}
	}
	ids, _ := spec.ParseIDRange(revision.Reserved.MachineIDs)
	found := c.inventory(ctx).guests().where(func(vm *resource) bool { return vm.Name == machine && ids.Contains(int(vm.VMID)) })
	if found == nil {
		return append([]string{"Proxmox has no VM called " + machine}, c.whyNoClone(ctx, revision)...)
	}
	vm := found[0]
	var failures, log []string
	site.All(func() { failures = c.failedTasks(ctx, vm.Node, idOf(vm)) }, func() { log = c.guestLog(ctx, vm) })
	return slices.Concat([]string{describeVM(vm) + " is " + vm.Status}, failures, log)
}

// whyNoClone looks at the templates, under whose IDs Proxmox files the tasks that clone them.
func (c *connection) whyNoClone(ctx context.Context, revision *v1.ClusterRevisionSpec) (lines []string) {
	var seen []string
	for _, location := range revision.ImageLocations {
		if slices.Contains(seen, location.ID) {
			continue
		}
		seen = append(seen, location.ID)
		if !slices.ContainsFunc(c.copiesOf(ctx, location.Ref), func(template *resource) bool { return idOf(template) == location.ID && template.Node == location.Host }) {
			lines = append(lines, fmt.Sprintf("template %s is no longer VM %s on %s", location.Ref, location.ID, location.Host))
		} else {
			lines = append(lines, c.failedTasks(ctx, location.Host, location.ID)...)
		}
	}
	return lines
}

// failedTasks lists a VM's newest tasks, back to the last that went well or to the end of an earlier VM with its ID.
func (c *connection) failedTasks(ctx context.Context, host, id string) (lines []string) {
	tasks, err := get[[]task](ctx, c, fmt.Sprintf("%s/tasks?vmid=%s&limit=%d", hostPath(host), url.QueryEscape(id), recentTasks))
	if err != nil {
		return []string{"tasks not read: " + site.ProblemOf(err).What}
	}
	for _, t := range tasks {
		if t.Status == "OK" || strings.HasPrefix(t.Status, "WARNINGS") || len(lines) == maxFailures {
			break
		}
		if line := fmt.Sprintf("task %s of VM %s on %s failed: %s", t.Type, t.ID, host, site.Said(t.Status)); t.Status != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// guestLog goes through the guest agent, since Proxmox keeps no console log.
func (c *connection) guestLog(ctx context.Context, vm *resource) []string {
	if vm.Status != "running" {
		return nil
	}
	file, err := get[struct{ Content string }](ctx, c, vmPath(vm)+"/agent/file-read?file="+url.QueryEscape(cloudInitLog))
	if err != nil {
		return []string{"cloud-init's log not read: " + site.ProblemOf(err).What}
	}
	// Half a secret would escape redaction.
	return bootlog.Excerpt(file.Content[:strings.LastIndexByte(file.Content, '\n')+1])
}
