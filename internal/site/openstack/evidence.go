package openstack

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/pagination"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/bootlog"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	consoleLines = 300
	// tagsVersion is the first version of Nova's API that knows tags.
	tagsVersion = "2.26"
)

// IsDeadEnd implements site.Provider.
func (Provider) IsDeadEnd(reason, _ string) bool {
	return slices.Contains([]string{"InvalidMachineSpec", "InstanceStateError", "InstanceDeleted"}, reason)
}

// ownServers lists a cluster's servers, or those of one name.
func (c *connection) ownServers(ctx context.Context, revision *v1.ClusterRevisionSpec, name string) ([]servers.Server, error) {
	options := servers.ListOpts{Tags: tagOf(revision)}
	if name != "" {
		options.Name = "^" + regexp.QuoteMeta(name) + "$"
	}
	return list(ctx, c, nova, "servers of "+tagOf(revision)+" "+name, func(client *client) pagination.Pager {
		client.Microversion = tagsVersion
		return servers.List(client, options)
	}, servers.ExtractServers)
}

// BootLog implements site.Connection.
func (c *connection) BootLog(ctx context.Context, revision *v1.ClusterRevisionSpec, machine string) []string {
	found, err := c.ownServers(ctx, revision, machine)
	if err != nil {
		return []string{"not read: " + err.Error()}
	} else if len(found) == 0 {
		return append([]string{"Nova has no server called " + machine}, c.lostImages(ctx, revision)...)
	}
	server := found[0]
	lines := []string{fmt.Sprintf("server %s is %s", server.ID, server.Status)}
	if server.Status == "ERROR" {
		// A list lacks the fault of a server that never got a host.
		whole, err := ask(ctx, c, nova, "server "+server.ID, func(client *client) (*servers.Server, error) { return servers.Get(ctx, client, server.ID).Extract() })
		if err != nil {
			return append(lines, "its fault is not read: "+site.ProblemOf(err).What)
		}
		return append(lines, "its fault: "+whole.Fault.Message)
	}
	console, err := ask(ctx, c, nova, "console of "+server.ID, func(client *client) (string, error) {
		return servers.ShowConsoleOutput(ctx, client, server.ID, servers.ShowConsoleOutputOpts{Length: consoleLines}).Extract()
	})
	if err != nil {
		return append(lines, "its console is not read: "+site.ProblemOf(err).What)
	}
	return append(lines, bootlog.Excerpt(consolePrefix().ReplaceAllString(console, ""))...)
}

// consolePrefix is what the kernel and the journal put before a line of cloud-init's.
var consolePrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\[ *[\d.]+\] [\w.-]+\[\d+\]: |\r`) })

// lostImages tells what the provider does not: without its image, it claims to wait for bootstrap data.
func (c *connection) lostImages(ctx context.Context, revision *v1.ClusterRevisionSpec) (lines []string) {
	for _, location := range revision.ImageLocations {
		line := fmt.Sprintf("image %s (%s) is gone", location.Ref, location.ID)
		if matches, err := c.imagesCalled(ctx, location.ID); err == nil && len(matches) == 0 && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
