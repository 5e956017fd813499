package proxmoxtest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// importRoutes are what an import adds. Those that write need Cloud.Writable. Tasks end at once.
var importRoutes = map[string]route{
	"GET /cluster/nextid":                                     (*Cloud).nextID,
	"GET /nodes/{node}/tasks/{upid}/status":                   (*Cloud).taskStatus,
	"DELETE /nodes/{node}/tasks/{upid}":                       func(*Cloud, url.Values) any { return nil },
	"POST /nodes/{node}/storage/{storage}/upload":             (*Cloud).upload,
	"DELETE /nodes/{node}/storage/{storage}/content/{volume}": (*Cloud).deleteUpload,
	"POST /nodes/{node}/qemu":                                 (*Cloud).createVM,
	"POST /nodes/{node}/qemu/{vmid}/template":                 (*Cloud).makeTemplate,
	"PUT /nodes/{node}/qemu/{vmid}/config":                    (*Cloud).configure,
	"DELETE /nodes/{node}/qemu/{vmid}":                        (*Cloud).destroyVM,
}

// Upload is a file of the content type "import". Only its checksum is kept.
type Upload struct{ Host, Volume, SHA256 string }

// received is the parameter under which a route gets the checksum of what was uploaded.
const received = "received"

// readBody adds a request's JSON or form to its parameters, and returns the checksum of its file.
func readBody(r *http.Request, parameters url.Values) (sum string, _ error) {
	form, err := r.MultipartReader()
	if err != nil {
		var fields Fields
		decoder := json.NewDecoder(r.Body)
		decoder.UseNumber()
		_ = decoder.Decode(&fields)
		for name, value := range fields {
			parameters.Set(name, fmt.Sprint(value))
		}
		return "", nil
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return "", err
		}
		if part.FileName() != "" {
			parameters.Set(part.FormName(), part.FileName())
			hash := sha256.New()
			_, err := io.Copy(hash, part)
			return fmt.Sprintf("%x", hash.Sum(nil)), err
		}
		value, _ := io.ReadAll(part)
		parameters.Set(part.FormName(), string(value))
	}
}

func denied(at, privilege string) failure {
	return failure{http.StatusForbidden, fmt.Sprintf("Permission check failed (%s, %s)", at, privilege)}
}

// task does some work, unless tasks of its type are to fail.
func (c *Cloud) task(p url.Values, kind string, work func() (status string)) string {
	status, fails := c.FailingTasks[kind]
	if !fails {
		status = work()
	}
	c.statuses = append(c.statuses, status)
	return fmt.Sprintf("UPID:%s:%08X:00000001:00000001:%s:%s:%s:", p.Get("node"), len(c.statuses)-1, kind, p.Get("vmid"), TokenID)
}

func (c *Cloud) taskStatus(p url.Values) any {
	fields := strings.Split(p.Get("upid"), ":")
	index, _ := strconv.ParseInt(fields[2], 16, 32)
	return Fields{
		"upid": p.Get("upid"), "node": fields[1], "pid": index, "pstart": 1, "starttime": 1, "type": fields[5], "id": fields[6], "user": TokenID,
		"status": "stopped", "exitstatus": c.statuses[index],
	}
}

func (c *Cloud) nextID(p url.Values) any {
	if id, err := strconv.Atoi(p.Get("vmid")); err == nil && c.Guest(id) != nil {
		return failure{http.StatusBadRequest, fmt.Sprintf("VM %d already exists", id)}
	} else if err == nil {
		return id
	}
	id := 100
	for c.Guest(id) != nil {
		id++
	}
	return id
}

var importName = regexp.MustCompile(`^[-+=.\w]+\.(ova|qcow2|raw|vmdk)$`)

func (c *Cloud) upload(p url.Values) any {
	if !slices.Contains(strings.Split(c.Storage(p.Get("storage")).Content, ","), p.Get("content")) || !importName.MatchString(p.Get("filename")) {
		return failure{http.StatusBadRequest, "wrong content type or file name"}
	}
	return c.task(p, "imgcopy", func() string {
		if p.Has("checksum") && p.Get("checksum") != p.Get(received) {
			return "checksum mismatch"
		}
		c.Uploads = append(c.Uploads, &Upload{p.Get("node"), p.Get("storage") + ":import/" + p.Get("filename"), p.Get(received)})
		return "OK"
	})
}

func (c *Cloud) uploadAt(host, volume string) *Upload {
	return first(c.Uploads, func(u *Upload) bool { return u.Host == host && u.Volume == volume })
}

func (c *Cloud) deleteUpload(p url.Values) any {
	if at := "/storage/" + p.Get("storage"); !c.May(at, "Datastore.Allocate") {
		return denied(at, "Datastore.Allocate")
	}
	return c.task(p, "imgdel", func() string {
		gone := c.uploadAt(p.Get("node"), p.Get("volume"))
		c.Uploads = slices.DeleteFunc(c.Uploads, func(u *Upload) bool { return u == gone })
		return "OK"
	})
}

// optionPrivileges are those of qemu-server, which the schema does not give. Other options need VM.Config.Options.
var optionPrivileges = map[string]string{
	"vmid": "VM.Allocate", "cpu": "VM.Config.CPU", "cores": "VM.Config.CPU", "memory": "VM.Config.Memory",
	"scsihw": "VM.Config.HWType", "serial0": "VM.Config.HWType", "scsi0": "VM.Config.Disk", "boot": "VM.Config.Disk",
}

func (c *Cloud) createVM(p url.Values) any {
	id, _ := strconv.Atoi(p.Get("vmid"))
	guest := &Guest{ID: id, Name: p.Get("name"), Host: p.Get("node"), Pool: p.Get("pool"), Config: Fields{}}
	for option := range p {
		privilege, known := optionPrivileges[option]
		if !known {
			privilege = "VM.Config.Options"
		}
		if at := "/vms/" + p.Get("vmid"); !c.May(at, privilege) && (guest.Pool == "" || !c.May("/pool/"+guest.Pool, privilege)) {
			return denied(at, privilege)
		} else if !slices.Contains([]string{"node", "vmid", "name", "pool", "cores", received}, option) {
			guest.Config[option] = p.Get(option)
		}
	}
	storage, volume, _ := strings.Cut(p.Get("scsi0"), ":0,import-from=")
	source := c.uploadAt(guest.Host, volume)
	if !c.May("/storage/"+storage, "Datastore.AllocateSpace") {
		return denied("/storage/"+storage, "Datastore.AllocateSpace")
	} else if source == nil || c.Guest(id) != nil {
		return failure{http.StatusInternalServerError, "the volume does not exist, or the VM does"}
	}
	return c.task(p, "qmcreate", func() string {
		guest.DiskSHA256, guest.Config["scsi0"] = source.SHA256, fmt.Sprintf("%s:vm-%d-disk-0,size=20G", storage, id)
		c.Guests = append(c.Guests, guest)
		return "OK"
	})
}

func (c *Cloud) makeTemplate(p url.Values) any {
	return c.task(p, "qmtemplate", func() string {
		c.guestAt(p).Template = true
		return "OK"
	})
}

func (c *Cloud) configure(p url.Values) any {
	guest := c.guestAt(p)
	guest.Name, guest.Tags = p.Get("name"), p.Get("tags")
	return nil
}

func (c *Cloud) destroyVM(p url.Values) any {
	return c.task(p, "qmdestroy", func() string {
		gone := c.guestAt(p)
		c.Guests = slices.DeleteFunc(c.Guests, func(guest *Guest) bool { return guest == gone })
		return "OK"
	})
}

// AllowImports does what the docs have an administrator do.
func AllowImports(c *Cloud) {
	c.Writable = true
	c.Storage("local").Content += ",import"
}
