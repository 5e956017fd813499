package proxmoxtest

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// route returns a reply's data, or a failure.
type route func(*Cloud, url.Values) any

var routes = map[string]route{
	"/version": func(c *Cloud, _ url.Values) any {
		return Fields{"version": c.Version, "release": c.Version[:3], "repoid": "0123456789abcdef"}
	},
	"/access/permissions":                       (*Cloud).permissions,
	"/cluster/resources":                        (*Cloud).resources,
	"/nodes/{node}/dns":                         func(*Cloud, url.Values) any { return Fields{"dns1": "192.0.2.2", "search": "example.org"} },
	"/nodes/{node}/network":                     (*Cloud).network,
	"/nodes/{node}/storage":                     (*Cloud).storages,
	"/nodes/{node}/storage/{storage}/content":   (*Cloud).content,
	"/nodes/{node}/tasks":                       (*Cloud).tasks,
	"/nodes/{node}/qemu/{vmid}/config":          (*Cloud).config,
	"/nodes/{node}/qemu/{vmid}/agent/file-read": (*Cloud).readFile,
}

func bit(value bool) int {
	if value {
		return 1
	}
	return 0
}

func (c *Cloud) permissions(p url.Values) any {
	has := Fields{}
	for privilege, propagates := range c.Privileges(p.Get("path")) {
		has[privilege] = bit(propagates)
	}
	return Fields{p.Get("path"): has}
}

// resources hides what the token may not audit, as Proxmox does, and refuses nothing.
func (c *Cloud) resources(url.Values) any {
	list := []Fields{}
	for _, host := range c.Hosts {
		entry := Fields{"id": "node/" + host.Name, "type": "node", "node": host.Name, "status": "online"}
		if host.Offline {
			entry["status"] = "offline"
		} else if c.May("/nodes/"+host.Name, "Sys.Audit") {
			entry["maxcpu"], entry["maxmem"] = host.CPUs, host.Memory
		}
		list = append(list, entry)
	}
	for _, pool := range c.Pools {
		if c.May("/pool/"+pool, "Pool.Audit") {
			list = append(list, Fields{"id": "/pool/" + pool, "type": "pool", "pool": pool})
		}
	}
	for _, guest := range c.Guests {
		if c.May(fmt.Sprint("/vms/", guest.ID), "VM.Audit") {
			list = append(list, Fields{
				"id": fmt.Sprint("qemu/", guest.ID), "type": "qemu", "vmid": guest.ID, "name": guest.Name, "node": guest.Host, "tags": guest.Tags,
				"template": bit(guest.Template), "maxmem": guest.Memory, "status": []string{"stopped", "running"}[bit(guest.Running)],
			})
		}
	}
	return list
}

func (c *Cloud) network(p url.Values) any {
	list := []Fields{}
	for _, bridge := range c.Host(p.Get("node")).Bridges {
		at := fmt.Sprint("/sdn/zones/localnetwork/", bridge["iface"])
		onAVLAN := slices.ContainsFunc(slices.Collect(maps.Keys(c.ACL)), func(granted string) bool { return strings.HasPrefix(granted, at+"/") })
		if onAVLAN || c.May(at, "SDN.Audit", "SDN.Use") {
			list = append(list, bridge)
		}
	}
	return list
}

func (c *Cloud) storages(p url.Values) any {
	list := []Fields{}
	for _, storage := range c.Storages {
		if c.May("/storage/"+storage.Name, "Datastore.Audit", "Datastore.AllocateSpace") {
			enabled := storage.Hosts == nil || slices.Contains(storage.Hosts, p.Get("node"))
			list = append(list, Fields{
				"storage": storage.Name, "type": "dir", "content": storage.Content, "shared": bit(storage.Shared),
				"enabled": bit(enabled), "active": bit(enabled && !storage.Inactive), "avail": storage.Available,
			})
		}
	}
	return list
}

func (c *Cloud) content(p url.Values) any {
	list, volumes := []Fields{}, c.Storage(p.Get("storage")).Volumes
	for _, upload := range c.Uploads {
		if p.Get("content") == "import" && upload.Host == p.Get("node") && strings.HasPrefix(upload.Volume, p.Get("storage")+":") {
			list = append(list, Fields{"volid": upload.Volume, "format": "qcow2", "size": GiB})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(volumes)) {
		switch owner := volumes[id]; {
		case owner == 0 && p.Get("content") == "iso":
			list = append(list, Fields{"volid": id, "format": "iso", "size": 1 << 16})
		case owner != 0 && p.Get("content") == "images":
			list = append(list, Fields{"volid": id, "format": "raw", "size": GiB, "vmid": owner})
		}
	}
	return list
}

func (c *Cloud) tasks(p url.Values) any {
	list, host := []Fields{}, p.Get("node")
	for i, task := range c.Host(host).Tasks {
		if id := strconv.Itoa(task.VMID); id == p.Get("vmid") {
			list = append(list, Fields{
				"upid": fmt.Sprintf("UPID:%s:%08X:00000001:00000001:%s:%s:%s:", host, i, task.Type, id, TokenID), "node": host,
				"pid": i, "pstart": 1, "starttime": 1, "type": task.Type, "id": id, "user": TokenID, "status": task.Status,
			})
		}
	}
	return list
}

func (c *Cloud) guestAt(p url.Values) *Guest {
	return first(c.Guests, func(guest *Guest) bool { return strconv.Itoa(guest.ID) == p.Get("vmid") && guest.Host == p.Get("node") })
}

func (c *Cloud) config(p url.Values) any {
	guest := c.guestAt(p)
	if guest == nil {
		return failure{http.StatusInternalServerError, fmt.Sprintf("Configuration file 'nodes/%s/qemu-server/%s.conf' does not exist", p.Get("node"), p.Get("vmid"))}
	}
	config := Fields{"name": guest.Name, "digest": strings.Repeat("0", 40)}
	maps.Copy(config, guest.Config)
	return config
}

func (c *Cloud) readFile(p url.Values) any {
	if guest := c.guestAt(p); guest != nil && guest.Files != nil {
		return Fields{"content": guest.Files[p.Get("file")]}
	}
	return failure{http.StatusInternalServerError, "QEMU guest agent is not running"}
}
