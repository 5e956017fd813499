package metal3

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/ippool"
	"github.com/slipway-k8s/slipway/internal/site/kubevip"
)

// Render implements site.Provider.
func (Provider) Render(revision *v1.ClusterRevisionSpec) site.Infrastructure {
	settings, data := revision.Site.Metal3, dataTemplateOf(revision)
	selector := selectorOf(settings)
	rendered := site.Infrastructure{
		Cluster: site.Object{Kind: infrastructure.WithKind("Metal3Cluster"), Spec: clusterSpec{ControlPlaneEndpoint: kubevip.Endpoint(revision)}},
		ZoneOf:  selector.ZoneOf(&revision.Cluster), NoSurge: !*settings.Surge,
		MachineTemplateKind: infrastructure.WithKind("Metal3MachineTemplate"),
		// A size is only checked, so changing it replaces no machine.
		MachineSpec: func(group string, _ v1.MachineSize) any {
			// The last tenant's partitions must not outlive its machine, whatever the host says.
			machine := machineSpec{Image: diskImageOf(revision.Image.Source), HostSelector: hostSelector{selector.For(&revision.Cluster, group)}, Cleaning: "metadata"}
			machine.DataTemplate.Name = data.Name
			return machine
		},
		// The provider adds providerid to any metadata, and then finds the node by it.
		Registration: bootstrapv1.NodeRegistrationOptions{
			Name: "{{ ds.meta_data.name }}", KubeletExtraArgs: []bootstrapv1.Arg{{Name: "provider-id", Value: new("metal3://{{ ds.meta_data.providerid }}")}},
		},
	}
	ippool.Add(&rendered, revision)
	rendered.More = append(rendered.More, data)
	kubevip.Add(&rendered, revision)
	return rendered
}

// diskImageOf leaves a format that the name does not give for Ironic to detect.
func diskImageOf(source v1.ImageSource) diskImage {
	image := diskImage{URL: source.URL, Checksum: source.SHA256, ChecksumType: "sha256"}
	if format := site.Format(strings.TrimPrefix(path.Ext(source.URL), ".")); format == site.Raw || format == site.Qcow2 {
		image.DiskFormat = string(format)
	}
	return image
}

// dataTemplateOf is named by its content, since the provider lets none change.
func dataTemplateOf(revision *v1.ClusterRevisionSpec) site.NamedObject {
	template := dataTemplateSpec{NetworkData: networkDataOf(revision)}
	// Left to the operator, a node would be named after its host, and not after its Machine.
	for _, key := range []string{"name", "local-hostname", "local_hostname"} {
		template.MetaData.ObjectNames = append(template.MetaData.ObjectNames, objectName{Key: key, Object: "machine"})
	}
	// It holds only text and numbers, so it encodes.
	content, _ := json.Marshal(template)
	return site.NamedObject{
		Name: names.Template("host-data", revision.ID, content), NamesCluster: true,
		Object: site.Object{Kind: infrastructure.WithKind("Metal3DataTemplate"), Spec: template},
	}
}

// networkDataOf is nil where the image is left to ask DHCP on whichever card it likes.
func networkDataOf(revision *v1.ClusterRevisionSpec) *networkData {
	network := revision.Site.Networks[0]
	plug := plugOf(revision.Site.Metal3, network)
	if plug.Interface == "" {
		return nil
	}
	data := &networkData{}
	own := addressing{ID: "nodes", Link: data.addLinks(plug)}
	if network.DHCP {
		data.Networks.DHCP = []addressing{own}
		return data
	}
	// From the pool, a new gateway replaces no machine.
	out := route{Network: "0.0.0.0"}
	out.Gateway.Pool = ippool.Of(revision)
	own.Pool, own.Routes = ippool.Of(revision), []route{out}
	data.Networks.Static, data.Services.DNS = []addressing{own}, network.DNS
	return data
}

// addLinks adds the card and any VLAN on it, and returns the one that gets the address.
func (data *networkData) addLinks(plug v1.Metal3Network) string {
	card := link{ID: plug.Interface, MTU: cmp.Or(plug.MTU, 1500)}
	card.MAC.FromHostInterface = plug.Interface
	vlan := link{ID: "vlan0", MTU: card.MTU, MAC: card.MAC, VLAN: plug.VLAN, VLANLink: card.ID}
	card.Type = "phy"
	if data.Links.Ethernets = []link{card}; plug.VLAN == 0 {
		return card.ID
	}
	data.Links.VLANs = []link{vlan}
	return vlan.ID
}

func plugOf(settings *v1.Metal3Site, network v1.SiteNetwork) v1.Metal3Network {
	return *cmp.Or(network.Metal3, &settings.Metal3Network)
}

func selectorOf(settings *v1.Metal3Site) site.Selector {
	return site.Selector{Field: "metal3.hostSelector", Site: settings.HostSelector, Of: func(overrides v1.SiteOverrides) map[string]string {
		return cmp.Or(overrides.Metal3, &v1.Metal3Placement{}).HostSelector
	}}
}
