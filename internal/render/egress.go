package render

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	"github.com/slipway-k8s/slipway/internal/egress"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	kubernetesRegistry = "registry.k8s.io"
	mirrorScriptPath   = "/etc/slipway/use-mirror.sh"
	proxyPath          = "/etc/slipway/proxy.env"
	// firstWithExtraEnvs is the minor whose kubeadm can set variables for one static pod.
	firstWithExtraEnvs = 31
)

// mirrorScript is part of every template that has a mirror, so any edit of it replaces machines.
//
//go:embed use-mirror.sh
var mirrorScript string

// mirroredRegistries are those that containerd never asks itself. A change replaces machines too.
var mirroredRegistries = []string{"docker.io", "gcr.io", "ghcr.io", "mcr.microsoft.com", "public.ecr.aws", "quay.io", kubernetesRegistry}

// trustStores says, by system, how an authority's file is named and what then takes it up.
var trustStores = map[string]struct{ pattern, command string }{
	"debian":  {"/usr/local/share/ca-certificates/slipway-%d.crt", "update-ca-certificates"},
	"ubuntu":  {"/usr/local/share/ca-certificates/slipway-%d.crt", "update-ca-certificates"},
	"rocky":   {"/etc/pki/ca-trust/source/anchors/slipway-%d.crt", "update-ca-trust extract"},
	"flatcar": {"/etc/ssl/certs/slipway-%d.pem", "update-ca-certificates"},
}

// addEgress gives any machine the Site's authorities, proxy, mirror and time servers.
func (b *builder) addEgress(bootstrap *bootstrapv1.KubeadmConfigSpec) {
	settings := egress.Of(b.Revision)
	var files []bootstrapv1.File
	var commands []string
	if certificates := spec.Certificates(settings.CABundle); certificates != nil {
		store := trustStores[b.image.OS]
		for i, certificate := range certificates {
			files = append(files, encodedFile(fmt.Sprintf(store.pattern, i+1), "0644", certificate))
		}
		commands = append(commands, store.command)
	}
	if variables := settings.Environment(); variables != nil {
		var lines strings.Builder
		for _, variable := range variables {
			fmt.Fprintf(&lines, "%s=%q\n", variable.Name, variable.Value)
		}
		files = append(files, encodedFile(proxyPath, "0644", lines.String()),
			plainFile("/etc/systemd/system/containerd.service.d/50-slipway-proxy.conf", "[Service]\nEnvironmentFile="+proxyPath+"\n"))
	}
	if settings.Mirror != "" {
		files = slices.Concat(files, hostsFiles(settings), []bootstrapv1.File{encodedFile(mirrorScriptPath, "0644", mirrorScript)})
		commands = append(commands, "sh "+mirrorScriptPath+" "+shellWord(settings.Folder(kubernetesRegistry)))
	}
	if files != nil {
		// containerd reads all of these only when it starts.
		for _, command := range append(commands, "systemctl daemon-reload", "systemctl restart containerd") {
			// cloud-init would go on to kubeadm after a command that failed.
			bootstrap.PreKubeadmCommands = append(slices.Clip(bootstrap.PreKubeadmCommands), command+" || exit 1")
		}
	}
	if servers := asSet(b.Revision.Site.NTP); len(servers) > 0 {
		bootstrap.NTP = bootstrapv1.NTP{Enabled: new(true), Servers: servers}
		if bootstrap.Format == bootstrapv1.Ignition {
			// There Cluster API sets up only ntpd, and Flatcar may start timesyncd in its place.
			files = append(files, encodedFile("/etc/systemd/timesyncd.conf.d/50-slipway.conf", "0644", "[Time]\nNTP="+strings.Join(servers, " ")+"\n"))
		}
	}
	bootstrap.Files = slices.Concat(unlessIn(bootstrap.Files, files), bootstrap.Files)
}

// addControlPlaneEgress points kubeadm at the mirror, and the API server at the proxy.
func (b *builder) addControlPlaneEgress(bootstrap *bootstrapv1.KubeadmConfigSpec) {
	settings, cluster := egress.Of(b.Revision), &bootstrap.ClusterConfiguration
	if settings.Mirror != "" {
		// kubeadm adds CoreDNS's folder only under its default repository.
		cluster.ImageRepository, cluster.DNS.ImageRepository = settings.Folder(kubernetesRegistry), settings.Folder(kubernetesRegistry+"/coredns")
	} else if b.Revision.Renderer >= hardenedFrom {
		// Told nothing, Cluster API would leave a mirror that was taken away in the cluster's settings.
		cluster.ImageRepository = kubernetesRegistry
	}

	// kubeadm would hand its own proxy to every static pod and to kube-proxy, and use it to
	// reach the endpoint. Only the API server has business outside, with issuers and webhooks.
	variables := settings.Environment()
	if version, _ := spec.ParseVersion(b.image.Version); variables != nil && version.Minor < firstWithExtraEnvs {
		bootstrap.PreKubeadmCommands = append(bootstrap.PreKubeadmCommands, "set -a; . "+proxyPath+"; set +a")
	} else if variables != nil {
		cluster.APIServer.ExtraEnvs = new([]bootstrapv1.EnvVar)
		for _, variable := range variables {
			*cluster.APIServer.ExtraEnvs = append(*cluster.APIServer.ExtraEnvs, bootstrapv1.EnvVar{EnvVar: variable})
		}
	}
}

// siteFiles returns the site's files for the control plane, with their images in the mirror.
func (b *builder) siteFiles() []bootstrapv1.File {
	files, settings := slices.Clone(b.infrastructure.ControlPlaneFiles), egress.Of(b.Revision)
	for i := range files {
		for _, image := range b.infrastructure.Images {
			files[i].Content = strings.ReplaceAll(files[i].Content, image, settings.Image(image))
		}
	}
	return files
}

// hostsFiles name the mirror as the server too, or containerd would fall back on the registry itself.
func hostsFiles(settings egress.Settings) (files []bootstrapv1.File) {
	for _, route := range mirrorRoutes(settings, mirroredRegistries) {
		if name, port, hasPort := strings.Cut(route.registry, ":"); hasPort {
			route.registry = name + "_" + port + "_"
		}
		const rules = "capabilities = [\"pull\", \"resolve\"]\noverride_path = true\n"
		files = append(files, plainFile("/etc/containerd/certs.d/"+route.registry+"/hosts.toml", fmt.Sprintf("server = %[1]q\n%[2]s\n[host.%[1]q]\n%[2]s", route.url, rules)))
	}
	return files
}

// mirrorRoute is the URL at which a registry's images are asked for.
type mirrorRoute struct{ registry, url string }

// mirrorRoutes begins with the mirror's own host.
func mirrorRoutes(settings egress.Settings, registries []string) []mirrorRoute {
	host, _, _ := strings.Cut(settings.Mirror, "/")
	base := "https://" + host + "/v2"
	if settings.PlainHTTP {
		base = "http://" + host + "/v2"
	}
	routes := []mirrorRoute{{host, base}}
	for _, registry := range registries {
		// containerd can put a prefix before a path, and cannot shorten one.
		if registry != host && !settings.Flat {
			routes = append(routes, mirrorRoute{registry, base + strings.TrimPrefix(settings.Mirror, host) + "/" + registry})
		}
	}
	return routes
}

// plainFile is for text that cloud-init cannot take for a template, and that is worth reading in "slipway render".
func plainFile(path, content string) bootstrapv1.File {
	return bootstrapv1.File{Path: path, Permissions: "0644", Content: content}
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
