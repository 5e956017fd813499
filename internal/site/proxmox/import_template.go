package proxmox

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	pve "github.com/luthermonson/go-proxmox"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// importedTag spares reading the notes of every other template.
const importedTag = "slipway-imported"

// newVM has no network device, since the provider gives each clone its own.
type newVM struct {
	ID          int    `json:"vmid"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Pool        string `json:"pool,omitempty"`
	OSType      string `json:"ostype"`
	CPU         string `json:"cpu"`
	Cores       int    `json:"cores"`
	Memory      string `json:"memory"`
	Agent       string `json:"agent"`
	Controller  string `json:"scsihw"`
	Disk        string `json:"scsi0"`
	Boot        string `json:"boot"`
	Serial      string `json:"serial0"`
}

type naming struct {
	Name string `json:"name"`
	Tags string `json:"tags"`
}

func (s templateStore) Put(ctx context.Context, upload site.Upload) error {
	for _, host := range s.lacking(ctx, upload.Ref) {
		volume, err := s.upload(ctx, host, upload)
		if err != nil {
			return err
		}
		if err := s.makeTemplate(ctx, host, volume, upload); err != nil {
			return err
		}
	}
	return nil
}

// upload returns the ID of the volume. Proxmox verifies the checksum.
func (s templateStore) upload(ctx context.Context, host string, upload site.Upload) (string, error) {
	target := s.uploadStorage(ctx, host)
	if target.Avail < uint64(upload.Size) {
		return "", site.Problem{
			What: fmt.Sprintf("storage %s on %s has %s free, and the upload takes %s", target.Name, host, site.InGiB(int64(target.Avail)), site.InGiB(upload.Size)),
			Cure: "make room there, or import a qcow2 image, which is smaller than a raw one",
		}
	}
	credentials, err := s.login(ctx)
	if err != nil {
		return "", err
	}
	// The library's upload takes no context.
	transport := httpClient(credentials[keyRootCA])
	transport.Transport = within{ctx, transport.Transport}
	client := pve.NewClient(s.session.server+apiPath, pve.WithUserAgent("slipway"), pve.WithHTTPClient(transport), pve.WithAPIToken(s.session.tokenID, string(credentials[keySecret])))

	var task string
	name, path := uploadStem(upload.Origin.SHA256)+string(upload.Format), hostPath(host)+"/storage/"+url.PathEscape(target.Name)+"/upload"
	fields := map[string]string{"content": "import", "checksum-algorithm": "sha256", "checksum": upload.SHA256}
	if err := client.UploadReader(path, fields, name, upload.Reader(ctx, "uploading to "+host), upload.Size, &task); err != nil {
		problem := s.session.explain(path, err)
		problem.Cure += "; an upload also needs room in /var/tmp on the host of the Site's URL"
		return "", problem
	}
	return target.Name + ":import/" + name, s.await(ctx, task, func() { upload.Progress("storing the upload on "+host, 0, 0) })
}

type within struct {
	ctx  context.Context
	next http.RoundTripper
}

func (w within) RoundTrip(request *http.Request) (*http.Response, error) {
	return w.next.RoundTrip(request.WithContext(w.ctx))
}

func (s templateStore) makeTemplate(ctx context.Context, host, volume string, upload site.Upload) error {
	id, err := s.freeID(ctx)
	if err != nil {
		return err
	}
	origin, vm := upload.Origin, &resource{Node: host, VMID: uint64(id)}
	working := func() { upload.Progress("making template "+idOf(vm)+" on "+host, 0, 0) }
	err = s.change(ctx, http.MethodPost, hostPath(host)+"/qemu", newVM{
		ID: id, Name: site.StagingName(origin.SHA256), Description: origin.String(), Pool: s.settings.Pool,
		// The API's default processor is too old for Rocky, and cloud images write to a serial console.
		OSType: "l26", CPU: "x86-64-v2-AES", Cores: 2, Memory: "2048", Agent: "1", Serial: "socket",
		Controller: "virtio-scsi-single", Disk: s.settings.Storage + ":0,import-from=" + volume, Boot: "order=scsi0",
	}, working)
	if err != nil {
		return err
	}
	if err := s.removeUploads(ctx, host, origin.SHA256); err != nil {
		return err
	}
	if err := s.change(ctx, http.MethodPost, vmPath(vm)+"/template", nil, working); err != nil {
		return err
	}
	// What "slipway render" writes finds a template by its ref as a tag.
	tags := slices.Compact(slices.Sorted(slices.Values([]string{importedTag, "kube-v" + origin.Version, origin.OS, upload.Ref})))
	if err := s.change(ctx, http.MethodPut, vmPath(vm)+"/config", naming{upload.Ref, strings.Join(tags, ";")}, nil); err != nil {
		return err
	}
	return s.awaitListed(ctx, vm, upload.Ref)
}

// awaitListed waits for the inventory, which the checks read and which Proxmox renews every ten seconds.
func (s templateStore) awaitListed(ctx context.Context, vm *resource, ref string) error {
	const patience = time.Minute
	began := time.Now()
	return poll(ctx, func() (bool, error) {
		now, err := fresh[inventory](ctx, s.connection, "/cluster/resources")
		listed := slices.ContainsFunc(now.templates(), func(other *resource) bool { return other.VMID == vm.VMID && other.Name == ref })
		return listed || time.Since(began) > patience, err
	})
}

// freeID keeps clear of the IDs that clusters and the storage driver count on.
func (s templateStore) freeID(ctx context.Context) (int, error) {
	const tries = 100
	next, err := fresh[pve.StringOrInt](ctx, s.connection, "/cluster/nextid")
	if err != nil {
		return 0, err
	}
	clusters, _ := spec.ParseIDRange(s.settings.VMIDs)
	for id, try := int(next), 0; try < tries; id, try = id+1, try+1 {
		if id >= clusters.First && id <= clusters.Last {
			id = clusters.Last
		} else if _, err = s.call(ctx, "/cluster/nextid?vmid="+strconv.Itoa(id)); err == nil && id != volumeOwner {
			return id, nil
		}
	}
	return 0, site.Problem{What: "no free VM ID was found outside the Site's vmIDs", Cure: "narrow that range"}
}
