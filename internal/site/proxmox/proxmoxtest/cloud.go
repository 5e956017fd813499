package proxmoxtest

import "time"

// GiB is a gibibyte.
const GiB = 1 << 30

// The token that the fake takes at first.
const (
	TokenID = "slipway@pve!manager"
	Secret  = "0b5cf2d4-7a1e-4c39-9d60-5e8f13a7b2c4"
)

// Cloud is all that the fake knows. A test changes it through Server.Edit.
type Cloud struct {
	Version  string
	Secret   string
	Hosts    []*Host
	Storages []*Storage
	Guests   []*Guest
	Pools    []string
	// ACL is nil for a token that may do everything.
	ACL ACL

	// Delay is added to every call. With Hang, none is answered.
	Delay time.Duration
	Hang  bool
	// Failing maps the end of a path to the status that answers it.
	Failing map[string]int

	// Writable lets an import change it. Otherwise a call that writes fails the test.
	Writable bool
	Uploads  []*Upload
	// FailingTasks maps a task's type to how it ends.
	FailingTasks map[string]string
	statuses     []string
}

// Host is a Proxmox node.
type Host struct {
	Name    string
	Offline bool
	CPUs    int
	Memory  int64
	Bridges []Fields
	// Tasks are newest first.
	Tasks []Task
}

// Task is a finished task.
type Task struct {
	VMID         int
	Type, Status string
}

// Storage is on every host, unless it lists some.
type Storage struct {
	Name, Content    string
	Shared, Inactive bool
	Hosts            []string
	Available        int64
	// Volumes maps a volume's ID to its VM's, or to 0 for an ISO image.
	Volumes map[string]int
}

// Guest is a VM or a template.
type Guest struct {
	ID                     int
	Name, Host, Tags, Pool string
	Template, Running      bool
	Memory                 int64
	Config                 Fields
	// DiskSHA256 is that of the upload that its disk was made from.
	DiskSHA256 string
	// Files is what its guest agent can read. Without any, the agent does not run.
	Files map[string]string
}

// Fields is a JSON object.
type Fields = map[string]any

// Template returns one on pve1, as Kubernetes' image-builder names and shapes them.
func Template(id int, version string) *Guest {
	return &Guest{ID: id, Name: "ubuntu-2404-kube-v" + version, Host: "pve1", Template: true, Memory: 2 * GiB, Config: Fields{
		"agent": "1", "scsihw": "virtio-scsi-pci", "boot": "order=scsi0;ide2;net0", "scsi0": "ceph:base-disk-0,size=20G", "ide2": "none,media=cdrom",
		"net0": "virtio=02:00:00:00:00:01,bridge=vmbr0",
	}}
}

// sample has three hosts on 192.0.2.0/24, shared and local storage, and templates of two minors.
func sample() Cloud {
	cloud := Cloud{
		Version: "9.1.1", Secret: Secret, Pools: []string{"kubernetes"},
		Storages: []*Storage{
			{Name: "ceph", Content: "images,rootdir", Shared: true, Available: 4096 * GiB},
			{Name: "local", Content: "iso,vztmpl,backup", Available: 50 * GiB},
			{Name: "local-lvm", Content: "images,rootdir", Available: 500 * GiB},
		},
		Guests: []*Guest{Template(9000, "1.34.3"), Template(9001, "1.35.9")},
	}
	for name, address := range map[string]string{"pve1": "192.0.2.3/24", "pve2": "192.0.2.4/24", "pve3": "192.0.2.5/24"} {
		cloud.Hosts = append(cloud.Hosts, &Host{Name: name, CPUs: 16, Memory: 128 * GiB, Bridges: []Fields{
			{"iface": "vmbr0", "type": "bridge", "active": 1, "cidr": address, "gateway": "192.0.2.1"},
		}})
	}
	return cloud
}

// Host returns nil if there is none of that name.
func (c *Cloud) Host(name string) *Host {
	return first(c.Hosts, func(host *Host) bool { return host.Name == name })
}

// Storage returns nil if there is none of that name.
func (c *Cloud) Storage(name string) *Storage {
	return first(c.Storages, func(storage *Storage) bool { return storage.Name == name })
}

// Guest returns nil if there is none with that ID.
func (c *Cloud) Guest(id int) *Guest {
	return first(c.Guests, func(guest *Guest) bool { return guest.ID == id })
}

func first[T any](items []*T, matches func(*T) bool) *T {
	for _, item := range items {
		if matches(item) {
			return item
		}
	}
	return nil
}
