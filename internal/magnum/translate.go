package magnum

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/spec"
)

// nodeGroupLabel is what magnum-cluster-api's users select a group's nodes by.
const nodeGroupLabel = "node.cluster.x-k8s.io/nodegroup"

// translate returns the settings of a whole cluster, which have nothing of its machines. The labels include the Site's defaults.
func translate(t templateFields, labels label.Set, cloud v1.OpenStackSettings) v1.ManagedClusterSpec {
	cloud.DNS, cloud.ControlPlaneZones = label.Split(string(t.DNS)), labels.List(label.ControlPlaneZones)
	cloud.LoadBalancerProvider, cloud.ShareNetwork = labels.Text(label.Octavia), labels.Text(label.ShareNetwork)
	if cloud.Network == "" {
		cloud.NodeCIDR = labels.Text(label.NodeRange)
	}
	if !labels.IsOn(label.FloatingIP) {
		cloud.FloatingIP = new(false)
	}
	translated := v1.ManagedClusterSpec{
		SiteOverrides: v1.SiteOverrides{OpenStack: &cloud},
		Network:       v1.ClusterNetwork{Pods: labels.Text(label.CalicoRange), Services: labels.Text(label.ServiceRange), Domain: labels.Text(label.Domain)},
		APIServer:     apiServerOf(labels), Kubelet: v1.Kubelet{TLSCipherSuites: labels.List(label.KubeletCiphers)},
		Healing: v1.Healing{Enabled: new(labels.IsOn(label.Healing))},
	}
	addons := &translated.Addons
	if addons.Network.Plugin = string(t.NetworkDriver); addons.Network.Plugin == v1.PluginCilium {
		translated.Network.Pods, addons.Network.Hubble = labels.Text(label.CiliumRange), new(labels.IsOn(label.Hubble))
	}
	if !labels.IsOn(label.Cinder) {
		addons.Storage.Enabled = new(false)
	}
	if !labels.IsOn(label.Manila) {
		addons.SharedStorage.Enabled = new(false)
	} else if addons.Storage.IsOff() {
		addons.SharedStorage.Enabled = new(true)
	}
	if prefix := labels.Text(label.Prefix); prefix != "" {
		translated.Registry = &v1.Registry{Mirror: strings.TrimRight(prefix, "/"), Layout: v1.LayoutFlat}
	}
	if t.HTTPProxy+t.HTTPSProxy != "" {
		translated.Proxy = &v1.Proxy{HTTP: string(t.HTTPProxy), HTTPS: string(t.HTTPSProxy), NoProxy: label.Split(string(t.NoProxy))}
	}
	return translated
}

func apiServerOf(labels label.Set) v1.APIServer {
	server := v1.APIServer{CertSANs: labels.List(label.CertSANs), TLSCipherSuites: labels.List(label.APICiphers), AdmissionPlugins: labels.List(label.Admission)}
	if labels.IsOn(label.Audit) {
		server.Audit = &v1.Audit{
			MaxSize: fmt.Sprintf("%dMi", labels.Number(label.AuditSize)), MaxBackups: new(labels.Number(label.AuditBackups)), MaxAgeDays: new(labels.Number(label.AuditAge)),
		}
	}
	if issuer := labels.Text(label.OIDCIssuer); issuer != "" {
		server.OIDC = &v1.OIDC{
			IssuerURL: issuer, ClientID: labels.Text(label.OIDCClient), UsernameClaim: labels.Text(label.OIDCUser), UsernamePrefix: labels.Text(label.OIDCUserPrefix),
			GroupsClaim: labels.Text(label.OIDCGroups), GroupsPrefix: labels.Text(label.OIDCGroupsPrefix),
		}
		if server.OIDC.GroupsClaim != "" {
			server.OIDC.GroupsPrefix = cmp.Or(server.OIDC.GroupsPrefix, v1.NoPrefix)
		}
	}
	return server
}

// machinesOf returns a group's volumes.
func machinesOf(g *group, labels label.Set) *v1.OpenStackSettings {
	volume := func(gib int32, kind *label.Label, zone string) *v1.Volume {
		if gib == 0 {
			return nil
		}
		return &v1.Volume{Size: fmt.Sprintf("%dGi", gib), Type: labels.Text(kind), Zone: zone}
	}
	settings := &v1.OpenStackSettings{}
	settings.BootVolume = volume(labels.Number(label.BootSize), label.BootType, labels.Text(label.BootZone))
	settings.ContainerVolume = volume(int32(ptr.Deref(g.VolumeSize, 0)), label.ContainerType, "")
	if g.Name == masters {
		settings.EtcdVolume = volume(labels.Number(label.EtcdSize), label.EtcdType, "")
	}
	return settings
}

// workersOf returns a node group without its count.
func workersOf(g *group, labels label.Set, flavor string) v1.NodeGroup {
	return v1.NodeGroup{
		Name: g.Name, Size: v1.MachineSize{Flavor: flavor}, Zone: labels.Text(label.Zone), Labels: map[string]string{nodeGroupLabel: g.Name},
		SiteOverrides: v1.SiteOverrides{OpenStack: machinesOf(g, labels)},
	}
}

// policyOf returns that of a group's server group, or "" for none.
func (k *cluster) policyOf(g *group, defaults label.Set) string {
	labels := k.labelsOf(g).Over(k.Labels).Over(defaults)
	if _, given := labels[label.ServerGroup.Name]; !given && g.Name == masters && k.LoadBalancer {
		return "soft-anti-affinity"
	}
	return labels.Text(label.ServerGroup)
}

// setCount also holds for a group that autoscales: its count is fixed until it has been reached.
func (k *cluster) setCount(g *group, count int32, defaults label.Set) error {
	if g.Name == masters {
		k.object.Spec.ControlPlane.Replicas = &count
		return nil
	}
	own := k.specOf(g.Name)
	if own == nil {
		return wire.Errorf(http.StatusBadRequest, "Nodegroup %s is being deleted", g.Name)
	}
	if former := cmp.Or(g.Autoscale, own.Autoscale); former != nil || k.Labels.Over(defaults).IsOn(label.Scaling) {
		g.Autoscale = k.boundsOf(g, count, former, defaults)
		if most := *g.Autoscale.Max; count > most {
			return wire.Errorf(http.StatusBadRequest, "%d is more than the max_node_count of %s, which is %d; raise that first", count, g.Name, most)
		}
	}
	own.Replicas, own.Autoscale = &count, nil
	return nil
}

func (k *cluster) boundsOf(g *group, count int32, former *v1.Autoscale, defaults label.Set) *v1.Autoscale {
	most := max(g.Min+1, count)
	if former != nil {
		most = max(most, ptr.Deref(former.Max, 0))
	}
	return &v1.Autoscale{Min: new(g.Min), Max: new(cmp.Or(int32(ptr.Deref(g.Max, 0)), k.labelsOf(g).Over(defaults).Number(label.MaxNodes), most))}
}

// useImage has the control plane, and every group, take an image.
func (k *cluster) useImage(image v1.OwnImage, ref wire.Text) {
	own := &k.object.Spec
	own.Images, own.Image, own.Version = []v1.OwnImage{image}, image.Name, image.Version
	for i := range own.NodeGroups {
		own.NodeGroups[i].Image, own.NodeGroups[i].Version = "", ""
	}
	for _, g := range k.Groups {
		g.Image = ref
	}
}

// giveImage has one group take an image.
func (k *cluster) giveImage(to *v1.NodeGroup, image v1.OwnImage) {
	own := &k.object.Spec
	if to.Image, to.Version = "", ""; image.Name != own.Image {
		to.Image, to.Version = image.Name, image.Version
		if spec.OwnImage(own, image.Name) == nil {
			own.Images = append(own.Images, image)
		}
	}
}

func (k *cluster) dropUnusedImages() {
	own := &k.object.Spec
	own.Images = slices.DeleteFunc(own.Images, func(image v1.OwnImage) bool {
		return image.Name != own.Image && !slices.ContainsFunc(own.NodeGroups, func(g v1.NodeGroup) bool { return g.Image == image.Name })
	})
}
