package openstack

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/volumetypes"
	"github.com/gophercloud/gophercloud/v2/openstack/sharedfilesystems/v2/sharetypes"
	"github.com/gophercloud/gophercloud/v2/pagination"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

var (
	manila   = service{"Manila", []string{"shared-file-system", "sharev2"}, ""}
	keystone = service{"Keystone", []string{"identity"}, ""}
)

// Facts implements site.Inspector.
func (c *connection) Facts(ctx context.Context, r finding.Report, revision *v1.ClusterRevisionSpec) v1.SiteFacts {
	facts, settings := *revision.Facts.DeepCopy(), settingsOf(&revision.Site, &revision.Cluster)
	c.askAhead(ctx, func() { _, _ = c.defaultVolumeType(ctx) }, func() { _, _ = c.shareTypes(ctx) })
	storage := revision.Cluster.Addons.Storage
	if r = r.Field("spec.addons.storage"); !storage.IsOn() || storage.IsUnmanaged() {
		// The facts are still recorded, for the day that it is switched on.
		r = unheard()
	}
	known := func(what string, err error) bool {
		if err != nil && !isAbsent(err) {
			r.Warn(site.NotChecked(what, err))
		}
		return err == nil
	}
	if types, err := allVolumeTypes.all(ctx, c); isAbsent(err) {
		r.Error(site.ProblemOf(err).What+", without which the storage driver does not start", "set enabled: false")
	} else if known("which volume types there are", err) {
		facts.DiskTypes = site.InOldOrder(facts.DiskTypes, types, func(t volumetypes.VolumeType) string { return t.Name })
	}
	if name, err := c.defaultVolumeType(ctx); known("the default volume type", err) {
		facts.DefaultDiskType = name
	}
	if !slices.Contains(facts.DiskTypes, facts.DefaultDiskType) {
		facts.DefaultDiskType = ""
	}
	if types, err := c.shareTypes(ctx); known("which share types there are", err) {
		facts.ShareTypes = site.InOldOrder(facts.ShareTypes, types, func(t sharetypes.ShareType) string { return t.Name })
	}

	// What is wrong with these has been said by the checks.
	if settings.ExternalNetwork != "" {
		if external := allNetworks.find(ctx, c, unheard(), settings.ExternalNetwork); external != nil {
			facts.ExternalNetwork = external.ID
		}
	}
	if settings.Network != "" {
		if subnet := c.findSubnet(ctx, unheard(), settings); subnet.IsValid() {
			facts.Subnet = subnet.String()
		}
	}
	if public := *c.open(ctx); public.face != "public" {
		public.face = "public"
		if identity, err := public.client(keystone); err == nil {
			address, _ := identityURL(identity.Endpoint)
			facts.PublicURL = cmp.Or(address, facts.PublicURL)
		}
	}
	return facts
}

func (c *connection) defaultVolumeType(ctx context.Context) (string, error) {
	return ask(ctx, c, cinder, "the default volume type", func(client *client) (string, error) {
		found, err := volumetypes.Get(ctx, client, "default").Extract()
		if gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		return found.Name, nil
	})
}

func (c *connection) shareTypes(ctx context.Context) ([]sharetypes.ShareType, error) {
	return list(ctx, c, manila, "share types", func(c *client) pagination.Pager { return sharetypes.List(c, nil) }, sharetypes.ExtractShareTypes)
}
