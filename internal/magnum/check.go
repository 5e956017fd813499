package magnum

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const maxName = 242

func required(field string, given bool) error {
	if !given {
		return wire.Invalid(field, "a value is required")
	}
	return nil
}

// oneOf lets an empty value pass.
func oneOf(field string, value wire.Text, choices ...string) error {
	if value != "" && !slices.Contains(choices, string(value)) {
		return wire.Invalid(field, "%s is not supported; %s", finding.Quote(string(value)), finding.Pick(string(value), choices))
	}
	return nil
}

func within(field string, value *wire.Int, least, most wire.Int) error {
	if value != nil && (*value < least || *value > most) {
		return wire.Invalid(field, "%d is not from %d to %d", *value, least, most)
	}
	return nil
}

func checkVolumeSize(size *wire.Int) error { return within("docker_volume_size", size, 1, 1<<16) }

// complete fills in the defaults, and checks all that needs no cloud.
func (t *template) complete() error {
	t.Name, t.Driver = cmp.Or(t.Name, wire.Text("template-"+t.UUID[:8])), cmp.Or(t.Driver, "slipway")
	t.NetworkDriver, t.ServerType = cmp.Or(t.NetworkDriver, v1.PluginCilium), cmp.Or(t.ServerType, "vm")
	t.FloatingIP = cmp.Or(t.FloatingIP, new(wire.Bool(true)))
	switch {
	case len(t.Name) > maxName:
		return wire.Invalid("name", "it is longer than %d bytes", maxName)
	case bool(t.WithoutTLS):
		return wire.Invalid("tls_disabled", "every cluster has TLS; leave it out")
	}
	return cmp.Or(
		required("coe", t.COE != ""), required("image_id", t.Image != ""), oneOf("coe", t.COE, "kubernetes"),
		oneOf("network_driver", t.NetworkDriver, v1.PluginCalico, v1.PluginCilium), oneOf("volume_driver", t.VolumeDriver, "cinder"),
		oneOf("server_type", t.ServerType, "vm", "bm"), checkVolumeSize(t.VolumeSize), within("apiserver_port", t.APIPort, 1024, 65535),
	)
}

// checkTemplate looks up what it names, and takes its system from its image.
func (c *call) checkTemplate(ctx context.Context, t *template) error {
	var j judgement
	labels := label.Set(t.Labels)
	labels.Check(j.of("labels"))
	if image := c.view.Image(ctx, j.of("image_id"), string(t.Image)); image != nil {
		t.Distro = wire.Text(image.Distro)
		// Its clusters may yet bring the version.
		if version := labels.Text(label.KubeTag); version != "" {
			declare(j.of("labels"), image, version, "")
		}
	}
	c.flavor(ctx, j.of("flavor_id"), t.Flavor, labels)
	c.flavor(ctx, j.of("master_flavor_id"), t.MasterFlavor, labels)
	if servers := label.Split(string(t.DNS)); servers != nil {
		spec.ValidateNameServers(j.of("dns_nameserver"), servers)
	}
	c.networks(ctx, &j, t.ExternalNetwork, t.Network, t.Subnet)
	// A key pair is a user's, so it is looked up for whoever makes a cluster.
	return j.verdict()
}

// flavor returns the name of one, or "" for the Site to choose.
func (c *call) flavor(ctx context.Context, r finding.Report, ref wire.Text, labels label.Set) string {
	if ref == "" {
		return ""
	}
	name, hasDisk := c.view.Flavor(ctx, r, string(ref))
	if !hasDisk && c.withDefaults(labels).Number(label.BootSize) == 0 {
		r.Error("flavor "+finding.Quote(name)+" has no disk", "give the label boot_volume_size")
	}
	return name
}

func (c *call) withDefaults(labels label.Set) label.Set { return labels.Over(c.settings.DefaultLabels) }

// networks returns the settings for what is named.
func (c *call) networks(ctx context.Context, j *judgement, external, network, subnet wire.Text) v1.OpenStackSettings {
	c.view.CheckSettings(ctx, j.of("external_network_id"), v1.OpenStackSettings{ExternalNetwork: string(external)})
	settings := v1.OpenStackSettings{Network: string(network), Subnet: string(subnet)}
	if network == "" && subnet != "" {
		settings.Network = c.view.NetworkOf(ctx, j.of("fixed_subnet"), settings.Subnet)
	}
	if settings.Network != "" {
		c.view.CheckSettings(ctx, j.of("fixed_network"), settings)
	}
	settings.ExternalNetwork = string(external)
	return settings
}

func (c *call) checkKeyPair(ctx context.Context, name wire.Text) error {
	var j judgement
	c.view.CheckSettings(ctx, j.of("keypair"), v1.OpenStackSettings{OpenStackMachines: v1.OpenStackMachines{KeyPair: string(name)}})
	if j.Refused() {
		return wire.Errorf(http.StatusNotFound, "%s", j.Summary())
	}
	return j.verdict()
}

// image looks one up, and declares it with the version of the labels, or else its own, or else the fallback.
func (c *call) image(ctx context.Context, j *judgement, ref wire.Text, labels label.Set, fallback string) v1.OwnImage {
	found := c.view.Image(ctx, j.of("image_id"), string(ref))
	if found == nil {
		return v1.OwnImage{}
	}
	return declare(j.of("labels"), found, labels.Text(label.KubeTag), fallback)
}

func declare(r finding.Report, image *openstack.Image, asked, fallback string) v1.OwnImage {
	name := "image " + finding.Quote(image.Name)
	if asked == "" && image.Claims != nil {
		asked = image.Claims[0].Version
	}
	version, ok := spec.ParseVersion(cmp.Or(asked, fallback))
	switch wrong := slices.IndexFunc(image.Claims, func(claim site.Claim) bool { return claim.Version != version.String() }); {
	case asked+fallback == "":
		r.Error("nothing on "+name+" gives its Kubernetes version", "give the label kube_tag, such as kube_tag=v1.34.3")
	case !ok || !version.Exact:
		r.Error("kube_tag "+finding.Quote(cmp.Or(asked, fallback))+" is not an exact version", "write one such as v1.34.3")
	case wrong >= 0:
		r.Error(fmt.Sprintf("%s holds Kubernetes %s by its %s, and kube_tag asks for %s", name, image.Claims[wrong].Version, image.Claims[wrong], version),
			"make the two agree, since the kubelet comes from the image")
	case image.Claims == nil:
		r.Warn(fmt.Sprintf("nothing on %s gives a Kubernetes version, so each node is checked for %s as it joins", name, version), "give it the property kube_version")
	}
	return v1.OwnImage{Name: image.ID + "-" + version.String(), Ref: image.ID, Version: version.String(), OS: image.OS, Arch: image.Arch}
}
