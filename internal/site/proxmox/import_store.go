package proxmox

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

var (
	// importRole also lets the token clone what it has made.
	importRole = role{name: "SlipwayImport", propagates: true, privileges: "VM.Allocate VM.Audit VM.Clone VM.Config.CPU VM.Config.Disk " +
		"VM.Config.HWType VM.Config.Memory VM.Config.Options"}
	uploadRole = role{name: "SlipwayUploads", privileges: "Datastore.Allocate Datastore.AllocateTemplate Datastore.Audit"}
)

// templateStore implements site.ImageStore.
type templateStore struct {
	*connection
	settings *v1.ProxmoxSite
}

// OpenImages implements site.ImageImporter.
func (Provider) OpenImages(ctx context.Context, login site.Login, at *v1.SiteSpec) (site.ImageStore, error) {
	c := connect(login)
	return templateStore{c, at.Proxmox}, c.Reach(ctx)
}

func (templateStore) Close() {}

func (templateStore) Takes(format site.Format, arch string) error {
	if arch != "amd64" {
		return site.Problem{What: "the image is for " + arch + ", and imported templates are for amd64", Cure: "import an image for amd64, or make this template by hand"}
	}
	return site.TakesDisks("Proxmox", format)
}

// homes lists the hosts that need a template of their own. With shared storage any one will do.
func (s templateStore) homes(ctx context.Context) (hosts []string, shared bool) {
	for _, host := range s.inventory(ctx).online(s.settings.Nodes) {
		storages, _ := s.storages(ctx, host)
		if found := findStorage(storages, s.settings.Storage); found != nil && found.Shared != 0 {
			return []string{host}, true
		}
	}
	return s.settings.Nodes, false
}

// lacking lists the hosts on which a template is yet to be made.
func (s templateStore) lacking(ctx context.Context, ref string) []string {
	hosts, shared := s.homes(ctx)
	has := s.copiesOf(ctx, ref).list(func(template *resource) string { return template.Node })
	return slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return shared && len(has) > 0 || slices.Contains(has, host) })
}

func (s templateStore) List(ctx context.Context) (images []site.StoredImage, _ error) {
	for _, template := range s.inventory(ctx).templates() {
		image := site.StoredImage{Ref: template.Name, Location: "VM " + idOf(template) + " on " + template.Node}
		if slices.Contains(tagsOf(template), importedTag) {
			config, err := s.config(ctx, template)
			if err != nil {
				return nil, err
			}
			image.Origin, image.Partial = site.ParseOrigin(config.text("description")), len(s.lacking(ctx, template.Name)) > 0
		}
		images = append(images, image)
	}
	return images, nil
}

// uploadStorage returns the host's roomiest storage for uploaded disks, or nil.
func (s templateStore) uploadStorage(ctx context.Context, host string) (best *storage) {
	storages, _ := s.storages(ctx, host)
	for _, name := range holding(storages, "import") {
		if found := findStorage(storages, name); found.Active != 0 && (best == nil || found.Avail > best.Avail) {
			best = found
		}
	}
	return best
}

func (s templateStore) Check(ctx context.Context, r finding.Report) {
	hosts, _ := s.homes(ctx)
	online, uploads, machines := s.inventory(ctx).online(hosts), grant{role: uploadRole}, "/vms"
	var unfit []string
	content := "iso,vztmpl,backup"
	for _, host := range hosts {
		storages, err := s.storages(ctx, host)
		switch found := s.uploadStorage(ctx, host); {
		case !slices.Contains(online, host):
			r.Error("host "+host+" needs a template of its own, and is not online", "bring it back, or take it out of the Site")
		case err != nil:
			r.Error(site.NotChecked("the storage of "+host, err))
		case found != nil:
			uploads.paths = append(uploads.paths, storagePaths(found.Name)...)
		default:
			unfit, uploads.paths = append(unfit, host), append(uploads.paths, storagePaths(defaultISOStorage)...)
			content = cmp.Or(findStorage(storages, defaultISOStorage), &storage{Content: content}).Content
		}
	}
	if unfit != nil {
		r.Error(`the token sees no storage with the content type "import" on `+finding.Choices(unfit),
			fmt.Sprintf("on a Proxmox host, run: pvesm set %s --content %s,import", defaultISOStorage, content))
	}
	if s.settings.Pool != "" {
		machines = "/pool/" + s.settings.Pool
	}
	s.checkStorage(ctx, r, s.settings.Storage, online)
	s.checkGrants(ctx, r, grant{importRole, []string{machines}}, uploads, grant{diskRole, storagePaths(s.settings.Storage)})
}

func (s templateStore) Clear(ctx context.Context, sha256 string) error {
	now, err := fresh[inventory](ctx, s.connection, "/cluster/resources")
	if err != nil {
		return err
	}
	// The inventory learns a new VM's name only some seconds later.
	for _, vm := range now.where(func(vm *resource) bool {
		return vm.Type == "qemu" && (vm.Name == "" || site.IsStaging(vm.Name)) && len(now.online([]string{vm.Node})) > 0
	}) {
		config, err := fresh[vmConfig](ctx, s.connection, vmPath(vm)+"/config")
		if err == nil && site.IsLeftover(config.text("name"), config.text("description"), sha256) {
			err = s.change(ctx, http.MethodDelete, vmPath(vm), nil, nil)
		}
		if err != nil && vm.Name != "" {
			return err
		}
	}
	for _, host := range now.online(s.settings.Nodes) {
		if err := s.removeUploads(ctx, host, sha256); err != nil {
			return err
		}
	}
	return nil
}

// uploadStem holds the whole checksum, since a file has no notes to prove whose it is.
func uploadStem(sha256 string) string { return "slipway-unfinished-" + sha256 + "." }

func (s templateStore) removeUploads(ctx context.Context, host, sha256 string) error {
	storages, err := s.storages(ctx, host)
	if err != nil {
		return err
	}
	for _, name := range holding(storages, "import") {
		if findStorage(storages, name).Active == 0 {
			continue
		}
		path := hostPath(host) + "/storage/" + url.PathEscape(name) + "/content"
		volumes, err := fresh[[]struct{ VolID string }](ctx, s.connection, path+"?content=import")
		for _, volume := range volumes {
			if err == nil && strings.HasPrefix(volume.VolID, name+":import/"+uploadStem(sha256)) {
				err = s.change(ctx, http.MethodDelete, path+"/"+url.PathEscape(volume.VolID), nil, nil)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
