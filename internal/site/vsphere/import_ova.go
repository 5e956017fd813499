package vsphere

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/nfc"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/ovf"
	"github.com/vmware/govmomi/task"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// maxDescriptor is a hundred times that of Kubernetes' image-builder.
const maxDescriptor = 2 << 20

func badOVA(why string) error {
	return site.Problem{What: "the OVA cannot be used: " + why, Cure: "import one of a single VM, such as Kubernetes' image-builder makes"}
}

// member finds a file in an OVA. The library's reader would also follow a descriptor to a URL.
func member(upload site.Upload, matches func(name string) bool) (io.Reader, int64, bool) {
	archive := tar.NewReader(io.NewSectionReader(upload.File, 0, upload.Size))
	for {
		if header, err := archive.Next(); err != nil {
			return nil, 0, false
		} else if matches(path.Clean(header.Name)) {
			return archive, header.Size, true
		}
	}
}

func (s templateStore) Put(ctx context.Context, upload site.Upload) error {
	to := s.destination(ctx, new(finding.List).About(v1.ObjectRef{}))
	return s.use(ctx, func(session *session) error {
		client := session.patient()
		preparing, cancel := context.WithTimeout(ctx, taskTimeout)
		defer cancel()
		spec, err := importSpec(preparing, client, to, upload)
		if err != nil {
			return explainImport(err)
		}
		lease, err := object.NewResourcePool(client, to.pool.ref).ImportVApp(preparing, spec.ImportSpec, object.NewFolder(client, to.folder.ref), nil)
		if err != nil {
			return explainImport(err)
		}
		info, err := lease.Wait(preparing, spec.FileItem)
		if err == nil {
			err = s.send(ctx, lease, info, upload)
		}
		if err != nil {
			// The vCenter then deletes the VM.
			_ = nfc.NewLease(session.Client, lease.Reference()).Abort(context.WithoutCancel(ctx), nil)
			return explainImport(err)
		}
		vm := object.NewVirtualMachine(client, info.Entity)
		if err := vm.MarkAsTemplate(ctx); err != nil {
			return explainImport(err)
		}
		return awaitTask(ctx, func(ctx context.Context) (*object.Task, error) { return vm.Rename(ctx, upload.Ref) })
	})
}

func importSpec(ctx context.Context, client *vim25.Client, to destination, upload site.Upload) (*types.OvfCreateImportSpecResult, error) {
	file, size, found := member(upload, func(name string) bool { return strings.HasSuffix(name, ".ovf") })
	if !found || size > maxDescriptor {
		return nil, badOVA(fmt.Sprintf("it has no descriptor of at most %d MiB", maxDescriptor/mebibyte))
	}
	descriptor, err := io.ReadAll(file)
	if err != nil {
		return nil, badOVA(err.Error())
	}
	envelope, err := ovf.Unmarshal(bytes.NewReader(descriptor))
	if err != nil || envelope.VirtualSystem == nil {
		return nil, badOVA("its descriptor is not that of one VM")
	}
	parameters := &types.OvfCreateImportSpecParams{
		EntityName: site.StagingName(upload.Origin.SHA256), DiskProvisioning: "thin", OvfManagerCommonParams: types.OvfManagerCommonParams{Locale: "US"},
	}
	for _, network := range cmp.Or(envelope.Network, &ovf.NetworkSection{}).Networks {
		parameters.NetworkMapping = append(parameters.NetworkMapping, types.OvfNetworkMapping{Name: network.Name, Network: to.network.ref})
	}
	spec, err := ovf.NewManager(client).CreateImportSpec(ctx, string(descriptor), to.pool.ref, to.datastore.ref, parameters)
	if err != nil {
		return nil, err
	} else if len(spec.Error) > 0 {
		return nil, task.Error{LocalizedMethodFault: &spec.Error[0]}
	}
	vm, ok := spec.ImportSpec.(*types.VirtualMachineImportSpec)
	if !ok || len(spec.FileItem) == 0 {
		return nil, badOVA("it is not one VM with a disk")
	}
	mark(&vm.ConfigSpec, upload.Origin)
	return spec, nil
}

// mark replaces what the OVA says of itself with what was found in it.
func mark(config *types.VirtualMachineConfigSpec, origin site.Origin) {
	if config.Annotation = origin.String(); config.VAppConfig == nil {
		config.VAppConfig = &types.VmConfigSpec{}
	}
	vApp := config.VAppConfig.GetVmConfigSpec()
	for _, product := range vApp.Product {
		if product.Info != nil && strings.Contains(product.Info.Version, "kube") {
			product.Info.Version = "kube-v" + origin.Version
		}
	}
	setProperty(vApp, versionProperty, "v"+origin.Version)
	setProperty(vApp, "DISTRO_NAME", origin.OS)
}

// setProperty sets the default, since a vCenter takes no value for a property that users may not configure.
func setProperty(vApp *types.VmConfigSpec, id, value string) {
	var key int32
	for _, property := range vApp.Property {
		if info := property.Info; info != nil && info.Id == id {
			info.DefaultValue, info.Value = value, ""
			return
		} else if info != nil {
			key = max(key, info.Key+1)
		}
	}
	vApp.Property = append(vApp.Property, types.VAppPropertySpec{
		ArrayUpdateSpec: types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationAdd},
		Info:            &types.VAppPropertyInfo{Key: key, Id: id, Type: "string", DefaultValue: value},
	})
}

// send gives each disk to the host that the vCenter names, trusted by the thumbprint that it gives for it.
func (s templateStore) send(ctx context.Context, lease *nfc.Lease, info *nfc.LeaseInfo, upload site.Upload) error {
	updater := lease.StartUpdater(ctx, info)
	defer updater.Done()
	for _, item := range info.Items {
		file, size, found := member(upload, func(name string) bool { return name == path.Clean(item.Path) })
		if !found {
			return badOVA("it lacks its file " + site.Said(item.Path))
		}
		thumbprint, _ := parseThumbprint(cmp.Or(item.Thumbprint, string(s.credentials[KeyThumbprint])))
		host := &vim25.Client{Client: soapClient(item.URL.Host, trustAsProvider(item.URL.Host, thumbprint))}
		from := upload.Progress.Reader(ctx, "uploading to "+item.URL.Hostname(), file, size)
		if err := nfc.NewLease(host, lease.Reference()).Upload(ctx, item, from, soap.Upload{ContentLength: size}); err != nil {
			return site.Problem{
				What: "the upload to host " + item.URL.Host + " failed: " + site.Steady(cmp.Or(errors.Unwrap(err), err)),
				Cure: "a disk goes straight to a host, so see that its name resolves and it can be reached from here, and that the datastore has room",
			}
		}
	}
	return lease.Complete(ctx)
}

// explainImport words the faults that only an import meets, and leaves the rest to explain.
func explainImport(err error) error {
	var denied *types.NoPermission
	_, isDenied := fault.As(err, &denied)
	var failed types.HasLocalizedMethodFault
	switch {
	case isDenied:
		return site.Problem{
			What: "the vCenter refuses the import, for want of " + finding.Printable(cmp.Or(denied.PrivilegeId, "a privilege")),
			Cure: "as an administrator, add that to the role " + importRole.name,
		}
	case fault.Is(err, &types.NoDiskSpace{}), fault.Is(err, &types.InsufficientStorageSpace{}):
		return site.Problem{What: "the Site's datastore has no room for the image", Cure: "make room there"}
	case errors.As(err, &failed):
		said := failed.GetLocalizedMethodFault()
		return site.Problem{What: "the vCenter fails the import: " + site.Said(cmp.Or(said.LocalizedMessage, faultName(said.Fault))), Cure: "look at its recent tasks, and try again"}
	}
	return err
}
