package openstack

import (
	"context"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/imagedata"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// originProperty holds a site.Origin.
const originProperty = "slipway_origin"

// glanceStore implements site.ImageStore.
type glanceStore struct{ *connection }

// OpenImages implements site.ImageImporter.
func (Provider) OpenImages(ctx context.Context, login site.Login, _ *v1.SiteSpec) (site.ImageStore, error) {
	c := connect(login)
	return glanceStore{c}, c.Reach(ctx)
}

func (glanceStore) Close() {}

func (glanceStore) Takes(format site.Format, _ string) error {
	return site.TakesDisks("OpenStack", format)
}

// List believes only the project's own images, since anyone can write an origin on one and share it.
func (s glanceStore) List(ctx context.Context) (stored []site.StoredImage, _ error) {
	all, err := allImages.all(ctx, s.connection)
	for _, image := range all {
		found := site.StoredImage{Ref: image.Name, Location: image.ID}
		if image.Owner == s.session.project.ID && image.Status == images.ImageStatusActive {
			found.Origin = site.ParseOrigin(propertyOf(image, originProperty))
		}
		stored = append(stored, found)
	}
	return stored, err
}

// Check leaves out the warnings, which are about machines. Glance's policy cannot be asked.
func (s glanceStore) Check(_ context.Context, r finding.Report) {
	var findings finding.List
	s.session.checkRoles(findings.About(v1.ObjectRef{}), forMachines)
	for _, f := range findings.Errors() {
		r.Error(f.Problem, f.Cure)
	}
}

func (s glanceStore) Clear(ctx context.Context, sha256 string) error {
	// Not through list, which remembers its answers.
	return s.call(ctx, glance, func(c *client) error {
		pages, err := images.List(c, images.ListOpts{Name: site.StagingName(sha256), Owner: s.session.project.ID}).AllPages(ctx)
		if err != nil {
			return err
		}
		found, err := images.ExtractImages(pages)
		for _, image := range found {
			if err == nil && site.IsLeftover(image.Name, propertyOf(image, originProperty), sha256) {
				err = images.Delete(ctx, c, image.ID).ExtractErr()
			}
		}
		return err
	})
}

func (s glanceStore) Put(ctx context.Context, upload site.Upload) error {
	origin, hash := upload.Origin, sha512.New()
	var image *images.Image
	// The upload gets a login of its own, with no time limit on a call.
	err := connect(s.login).call(ctx, glance, func(c *client) (err error) {
		image, err = images.Create(ctx, c, images.CreateOpts{
			Name: site.StagingName(origin.SHA256), DiskFormat: string(upload.Format), ContainerFormat: "bare", Visibility: new(images.ImageVisibilityPrivate),
			Properties: map[string]string{
				originProperty: origin.String(), "kube_version": "v" + origin.Version, "os_distro": origin.OS,
				"architecture": map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[origin.Arch],
			},
		}).Extract()
		if err == nil {
			c.HTTPClient.Timeout = 0
			err = imagedata.Upload(ctx, c, image.ID, io.TeeReader(upload.Reader(ctx, "uploading to Glance"), hash)).ExtractErr()
		}
		return explainUpload(err)
	})
	if err != nil {
		return err
	}
	// Its token may have expired by now.
	return connect(s.login).call(ctx, glance, func(c *client) error {
		stored, err := images.Get(ctx, c, image.ID).Extract()
		if err != nil {
			return err
		}
		garbled := propertyOf(*stored, "os_hash_algo") == "sha512" && propertyOf(*stored, "os_hash_value") != hex.EncodeToString(hash.Sum(nil))
		if garbled || stored.SizeBytes != upload.Size || stored.Status != images.ImageStatusActive {
			return site.Problem{What: fmt.Sprintf("Glance has not stored what was sent: the image is %s, with %d of %d bytes", stored.Status, stored.SizeBytes, upload.Size), Cure: "look at Glance's store, and try again"}
		}
		return explainUpload(images.Update(ctx, c, image.ID, images.UpdateOpts{images.ReplaceImageName{NewName: upload.Ref}}).Err)
	})
}

func explainUpload(err error) error {
	answer, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !answered {
		return err
	}
	problem := explain(glance.name, err)
	switch answer.Actual {
	case http.StatusForbidden:
		problem.Cure = "have the cloud's administrator allow the project's members Glance's rules add_image, upload_image, modify_image and delete_image"
	case http.StatusRequestEntityTooLarge:
		problem.Cure = "Glance's store is full, or the image is over its size limit or the project's quota; delete images, or ask the cloud's administrator"
	case http.StatusBadRequest, http.StatusUnsupportedMediaType:
		problem.Cure = `the cloud may not take this format; convert the image to one that it does, with "qemu-img convert"`
	}
	return problem
}
