package vsphere

import (
	"context"
	"slices"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// taskTimeout bounds each wait for the vCenter. None of them is for a disk's data.
const taskTimeout = 10 * time.Minute

// importRole also lets the user clone what it has made.
var importRole = role{"SlipwayImport", []need{
	{datastoreKind.has, []string{"Datastore.AllocateSpace"}},
	{networkKind.has, []string{"Network.Assign"}},
	{poolKind.has, []string{"Resource.AssignVMToPool"}},
	{func(e *entity) bool { return poolKind.has(e) || folderKind.has(e) }, []string{"VApp.Import"}},
	{folderKind.has, []string{
		"VirtualMachine.Config.AddNewDisk", "VirtualMachine.Config.AdvancedConfig", "VirtualMachine.Config.Rename", "VirtualMachine.Inventory.Delete",
		"VirtualMachine.Provisioning.DeployTemplate", "VirtualMachine.Provisioning.MarkAsTemplate",
	}},
}}

// templateStore implements site.ImageStore.
type templateStore struct {
	*connection
	at *v1.SiteSpec
}

// OpenImages implements site.ImageImporter.
func (Provider) OpenImages(ctx context.Context, login site.Login, at *v1.SiteSpec) (site.ImageStore, error) {
	c := connect(login)
	return templateStore{c, at}, c.Reach(ctx)
}

func (s templateStore) Close() { s.close() }

func (templateStore) Takes(format site.Format, arch string) error {
	if format != site.OVA {
		return site.Problem{What: "this is a " + string(format) + " disk, and vSphere takes an OVA", Cure: "import the OVA that was built for vSphere, which also has VMware's guest tools"}
	} else if arch != "amd64" {
		return site.Problem{What: "a vCenter's hosts are amd64, and the image is for " + arch, Cure: "import an image for amd64"}
	}
	return nil
}

// List has every VM, since a ref is looked for among them all.
func (s templateStore) List(ctx context.Context) (stored []site.StoredImage, _ error) {
	for _, vm := range s.inventory(ctx).candidates(s.at.VSphere, templateKind) {
		found := site.StoredImage{Ref: vm.name, Location: vm.String()}
		if vm.isTemplate() {
			notes, err := s.notes(ctx, vm)
			if err != nil {
				return nil, err
			}
			found.Origin = site.ParseOrigin(notes)
		}
		stored = append(stored, found)
	}
	return stored, nil
}

func (c *connection) notes(ctx context.Context, vm *entity) (string, error) {
	return ask(ctx, c, "notes "+vm.ref.Value, func(s *session) (string, error) {
		has, err := s.retrieveOne(ctx, vm.ref, "config.annotation")
		return get[string](has, "config.annotation"), err
	})
}

// destination is the Site's own location and first network.
type destination struct{ pool, datastore, folder, network *entity }

func (s templateStore) destination(ctx context.Context, r finding.Report) destination {
	in, settings := s.inventory(ctx), s.at.VSphere
	return destination{
		in.resolve(r, settings, poolKind, settings.ResourcePool), in.resolve(r, settings, datastoreKind, settings.Datastore),
		in.resolve(r, settings, folderKind, settings.Folder), in.resolve(r, settings, networkKind, portGroupOf(settings, s.at.Networks[0])),
	}
}

func (s templateStore) Check(ctx context.Context, r finding.Report) {
	if !s.inventory(ctx).checkDatacenter(r, s.at.VSphere) {
		return
	}
	to := s.destination(ctx, r)
	s.checkGrants(ctx, r, importRole, slices.DeleteFunc([]*entity{to.pool, to.datastore, to.folder, to.network}, func(e *entity) bool { return e == nil })...)
}

func (s templateStore) Clear(ctx context.Context, sha256 string) error {
	// This connection remembers the inventory as it was.
	now := connect(s.login)
	defer now.close()
	if err := now.Reach(ctx); err != nil {
		return err
	}
	for _, vm := range now.inventory(ctx).candidates(s.at.VSphere, templateKind) {
		if vm.name != site.StagingName(sha256) {
			continue
		}
		notes, err := now.notes(ctx, vm)
		if err == nil && site.IsLeftover(vm.name, notes, sha256) {
			err = now.use(ctx, func(s *session) error {
				return awaitTask(ctx, object.NewVirtualMachine(s.patient(), vm.ref).Destroy)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// patient has no time limit on a call, since the library waits for a task with one long one.
func (s *session) patient() *vim25.Client {
	return &vim25.Client{Client: s.Client.Client, ServiceContent: s.ServiceContent, RoundTripper: s.Client.Client}
}

func awaitTask(ctx context.Context, start func(context.Context) (*object.Task, error)) error {
	ctx, cancel := context.WithTimeout(ctx, taskTimeout)
	defer cancel()
	task, err := start(ctx)
	if err == nil {
		err = task.Wait(ctx)
	}
	return explainImport(err)
}
