package openstack

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/projects"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// View is the cloud as a caller sees it. It asks each question once, and reports as a Site's checks do.
type View struct{ c *connection }

// View returns a new one.
func (c *Caller) View() View {
	opened := connect(nil)
	opened.opening.Do(func() { opened.session = c.session })
	return View{opened}
}

// Image is what Glance says of one.
type Image struct {
	ID, Name string
	// Distro is its os_distro, and OS and Arch are as a NodeImage spells them.
	Distro, OS, Arch string
	// Claims is empty if nothing on it gives a Kubernetes version.
	Claims []site.Claim
}

// Image returns nil unless the name or ID means one that a node can boot.
func (v View) Image(ctx context.Context, r finding.Report, ref string) *Image {
	found := v.c.findImage(ctx, r, ref)
	if found == nil {
		return nil
	}
	image := &Image{ID: found.ID, Name: found.Name, Distro: propertyOf(*found, "os_distro"), Arch: archOf(*found), Claims: site.Claims(marksOf(*found)...)}
	switch image.OS = site.SystemOf(site.Mark{Text: image.Distro}); {
	case found.Status != images.ImageStatusActive:
		r.Error(fmt.Sprintf("image %s is %s, not active", finding.Quote(ref), found.Status), "wait for its upload, or use another")
	case image.OS == "", image.OS == v1.BootstrapTalos:
		r.Error(fmt.Sprintf("image %s has os_distro %s", finding.Quote(ref), finding.Quote(image.Distro)), "set that property to ubuntu, debian, rockylinux or flatcar")
	default:
		return image
	}
	return nil
}

// Flavor returns the name of the flavor with a name or ID, and whether it has a disk.
func (v View) Flavor(ctx context.Context, r finding.Report, ref string) (name string, hasDisk bool) {
	all, _ := allFlavors.all(ctx, v.c)
	if i := slices.IndexFunc(all, func(flavor flavors.Flavor) bool { return flavor.ID == ref }); i >= 0 {
		ref = all[i].Name
	}
	if found := allFlavors.find(ctx, v.c, r, ref); found != nil {
		return found.Name, found.Disk > 0
	}
	return "", true
}

// CheckSettings looks up all that they name.
func (v View) CheckSettings(ctx context.Context, r finding.Report, settings v1.OpenStackSettings) {
	v.c.checkSettings(ctx, r, &settings, layered(&settings))
}

// NetworkOf returns the ID of a subnet's network, or "".
func (v View) NetworkOf(ctx context.Context, r finding.Report, subnet string) string {
	if found := allSubnets.find(ctx, v.c, r, subnet); found != nil {
		return found.NetworkID
	}
	return ""
}

// HasVolumes reports whether the region has Cinder.
func (v View) HasVolumes() bool {
	_, err := v.c.session.client(cinder)
	return err == nil
}

// HasProject needs an administrator.
func (v View) HasProject(ctx context.Context, id string) (bool, error) {
	switch err := projects.Get(ctx, identityOf(v.c.session.provider), url.PathEscape(id)).Err; {
	case isStatus(err, http.StatusNotFound):
		return false, nil
	case err != nil:
		return false, explain(keystone.name, err)
	}
	return true, nil
}
