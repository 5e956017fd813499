package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	imageFactory   = "factory.talos.dev"
	talosTrustDir  = spec.TalosFolder + "/authorities"
	talosIssuerCA  = spec.TalosFolder + "/oidc-ca.crt"
	nothingAudited = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "None"}]}`
)

// TalosInstaller is the image from which a machine that boots from the network installs itself.
func TalosInstaller(image v1.TalosImage) string {
	return imageFactory + "/installer/" + image.Schematic + ":v" + image.Version
}

// talosPatches returns what the provider lays over the configuration that it generates for the builder's group.
func (b *builder) talosPatches() []string {
	at := site.TalosOf(b.Provider, b.Revision)
	patch := b.talosNode(at)
	if b.group == names.ControlPlane {
		b.addTalosControlPlane(&patch, at)
	} else {
		// As kubeadm's provider does, so that a node has its group's taints before any pod.
		patch.Machine.Kubelet.ExtraConfig.Taints = []corev1.Taint{clusterv1.NodeUninitializedTaint}
	}
	b.addTalosEgress(&patch)
	patches := []string{talosText(patch)}
	for _, document := range b.talosDocuments() {
		document.APIVersion = "v1alpha1"
		patches = append(patches, talosText(document))
	}
	return patches
}

func (b *builder) talosNode(at site.Talos) (patch talosPatch) {
	cluster, machine := &b.Revision.Cluster, &patch.Machine
	machine.Kubelet.ExtraArgs = flags{}
	for _, arg := range b.withZoneLabel(args(b.withSignedKubelet(flags{}), cluster.Kubelet.Component)) {
		machine.Kubelet.ExtraArgs[arg.Name] = *arg.Value
	}
	machine.Kubelet.NodeIP.Subnets = b.subnets()
	machine.Features.KubePrism.Enabled = cluster.Talos.HasKubePrism()
	if at.InstallDisk != "" {
		machine.Install.Disk, machine.Install.Image = at.InstallDisk, TalosInstaller(b.image.Talos)
	}
	for _, file := range b.groupFiles() {
		mode, _ := strconv.ParseUint(file.Permissions, 8, 32)
		machine.Files = append(machine.Files, talosFile{"create", file.Path, mode, file.Content})
	}
	// Talos would install Flannel.
	patch.Cluster.Network.CNI.Name = "none"
	patch.Cluster.CloudProvider.Enabled = at.NamesNodes || at.AwaitsCloud
	return patch
}

// subnets keeps a machine with several addresses to the one on the cluster's network.
func (b *builder) subnets() []string {
	if networks := b.Revision.Site.Networks; len(networks) > 0 {
		return []string{networks[0].CIDR}
	}
	return nil
}

func (b *builder) addTalosControlPlane(patch *talosPatch, at site.Talos) {
	cluster := &b.Revision.Cluster
	if at.VirtualIP {
		// Naming an interface ends the DHCP that it would get unasked.
		link := talosInterface{Name: at.Link, DHCP: b.Revision.Site.Networks[0].DHCP}
		link.Selector.Physical, link.VIP.IP = at.Link == "", b.Revision.Reserved.Endpoint
		patch.Machine.Network.Interfaces = []talosInterface{link}
	}
	if cluster.Addons.TalosCloudController.IsOn() {
		patch.Machine.Features.APIAccess = &talosAPIAccess{talosSwitch{true}, []string{"os:reader"}, []string{metav1.NamespaceSystem}}
	}
	patch.Cluster.Proxy.Disabled, patch.Cluster.Etcd.Subnets = cluster.Addons.Network.ReplacesKubeProxy(), b.subnets()
	patch.Cluster.ControllerManager.ExtraArgs = orNil(cluster.ControllerManager.ExtraArgs)
	patch.Cluster.Scheduler.ExtraArgs = orNil(cluster.Scheduler.ExtraArgs)
	b.addTalosAPIServer(patch)

	// Outside kube-system, Talos admits no pod that reaches into its host.
	privileged := at.PrivilegedNamespaces
	if network := cluster.Addons.Network; network.IsOn() && !network.IsCilium() {
		privileged = append(slices.Clone(privileged), "tigera-operator", "calico-system")
	}
	if len(privileged) > 0 {
		exempt := talosAdmission{Name: "PodSecurity"}
		exempt.Configuration.Exemptions.Namespaces = asSet(privileged)
		patch.Cluster.APIServer.Admission = []talosAdmission{exempt}
	}
}

// addTalosAPIServer leaves out what Talos does anyway: no profiling, good ciphers and NodeRestriction.
func (b *builder) addTalosAPIServer(patch *talosPatch) {
	asked, server, own := b.Revision.Cluster.APIServer, &patch.Cluster.APIServer, flags{}
	if plugins := spec.AdmissionPlugins(asked); plugins != nil {
		own["enable-admission-plugins"] = strings.Join(plugins, ",")
	}
	server.CertSANs = asSet(append(slices.Clone(asked.CertSANs), b.Revision.Cluster.Network.EndpointName, b.Revision.Reserved.Endpoint))
	share := func(path, authorities string) {
		patch.Machine.Files = append(patch.Machine.Files, talosFile{"create", path, 0o644, spec.Bundle(authorities)})
		server.ExtraVolumes = []talosVolume{{spec.TalosFolder, spec.TalosFolder, true}}
	}
	if asked.OIDC != nil && signIn(own, asked.OIDC, talosIssuerCA) {
		share(talosIssuerCA, asked.OIDC.CABundle)
	}
	way := egress.Of(b.Revision)
	server.Env = environment(way)
	if way.CABundle != "" {
		// Its pod does not see the machine's authorities. Go reads this folder beside the image's own file.
		share(talosTrustDir+"/site.crt", way.CABundle)
		server.Env["SSL_CERT_DIR"] = talosTrustDir
	}
	switch {
	case asked.Audit.IsOn():
		maps.Copy(own, auditRotation(asked.Audit))
		// The review has read it.
		server.AuditPolicy, _ = yaml.YAMLToJSON([]byte(cmp.Or(asked.Audit.Policy, auditPolicy)))
	case asked.Audit != nil:
		server.AuditPolicy = json.RawMessage(nothingAudited)
	}
	maps.Copy(own, asked.ExtraArgs)
	server.ExtraArgs = own
}

func (b *builder) addTalosEgress(patch *talosPatch) {
	way, machine := egress.Of(b.Revision), &patch.Machine
	machine.Env, machine.Time.Servers = environment(way), asSet(b.Revision.Site.NTP)
	if way.Mirror == "" {
		return
	}
	machine.Registries.Mirrors = map[string]talosMirror{}
	for _, route := range mirrorRoutes(way, append(slices.Clone(mirroredRegistries), imageFactory)) {
		machine.Registries.Mirrors[route.registry] = talosMirror{Endpoints: []string{route.url}, OverridePath: true, SkipFallback: true}
	}
	// Machines would look for each other through a service of Talos's makers.
	patch.Cluster.Discovery = &talosSwitch{false}
}

func (b *builder) talosDocuments() (documents []talosDocument) {
	if authorities := b.Revision.Site.CABundle; authorities != "" {
		documents = append(documents, talosDocument{Kind: "TrustedRootsConfig", Name: "slipway", Certificates: spec.Bundle(authorities)})
	}
	link := b.Revision.Cluster.Talos.SideroLink
	if link == nil {
		return documents
	}
	documents = append(documents, talosDocument{Kind: "SideroLinkConfig", APIURL: link.URL})
	if link.Events != "" {
		documents = append(documents, talosDocument{Kind: "EventSinkConfig", Endpoint: link.Events})
	}
	if link.KernelLog != "" {
		documents = append(documents, talosDocument{Kind: "KmsgLogConfig", Name: "siderolink", URL: "tcp://" + link.KernelLog})
	}
	return documents
}

func environment(way egress.Settings) map[string]string {
	variables := map[string]string{}
	for _, variable := range way.Environment() {
		variables[variable.Name] = variable.Value
	}
	return variables
}

// orNil makes an empty map render as none does.
func orNil(given flags) flags {
	if len(given) == 0 {
		return nil
	}
	return given
}

// talosText writes JSON, which Talos reads as YAML, since a newer YAML library might spell a patch
// differently and so replace machines. YAML wants a few more characters escaped than JSON does.
func talosText(document any) string {
	// It has no type that could fail to encode.
	data, _ := json.MarshalIndent(document, "", "  ")
	var text strings.Builder
	for _, r := range string(data) {
		if r != '\n' && unicode.IsControl(r) || r == '\uFEFF' || r == '\uFFFE' || r == '\uFFFF' {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String() + "\n"
}
