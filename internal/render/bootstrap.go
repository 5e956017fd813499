package render

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

func (b *builder) controlPlaneBootstrap() bootstrapv1.KubeadmConfigSpec {
	cluster, bootstrap := &b.Revision.Cluster, b.workerBootstrap()
	apiServer, files := b.apiServer()
	bootstrap.ClusterConfiguration = bootstrapv1.ClusterConfiguration{
		APIServer:         apiServer,
		ControllerManager: bootstrapv1.ControllerManager{ExtraArgs: args(b.withoutProfiling(), cluster.ControllerManager)},
		Scheduler:         bootstrapv1.Scheduler{ExtraArgs: args(b.withoutProfiling(), cluster.Scheduler)},
	}
	bootstrap.InitConfiguration.NodeRegistration = bootstrap.JoinConfiguration.NodeRegistration
	bootstrap.Files = slices.Concat(b.siteFiles(), unlessIn(bootstrap.Files, files), bootstrap.Files)
	bootstrap.PreKubeadmCommands = slices.Concat(bootstrap.PreKubeadmCommands, b.infrastructure.ControlPlaneCommands)
	bootstrap.PostKubeadmCommands = b.infrastructure.ControlPlaneFinalCommands
	b.addControlPlaneEgress(&bootstrap)
	if cluster.Addons.Network.ReplacesKubeProxy() {
		bootstrap.InitConfiguration.SkipPhases = []string{"addon/kube-proxy"}
	}
	return bootstrap
}

func (b *builder) workerBootstrap() bootstrapv1.KubeadmConfigSpec {
	registration, kubelet := b.infrastructure.Registration, b.Revision.Cluster.Kubelet
	registration.KubeletExtraArgs = slices.Concat(registration.KubeletExtraArgs, b.withZoneLabel(args(b.withSignedKubelet(b.ciphers(kubelet.TLSCipherSuites)), kubelet.Component)))
	bootstrap := bootstrapv1.KubeadmConfigSpec{
		JoinConfiguration: bootstrapv1.JoinConfiguration{NodeRegistration: registration},
		Files:             b.files(), PreKubeadmCommands: b.infrastructure.Commands, Users: b.users(),
	}
	if prepare := b.infrastructure.Prepare; prepare != nil {
		files, commands := prepare(b.group)
		bootstrap.Files, bootstrap.PreKubeadmCommands = slices.Concat(files, bootstrap.Files), slices.Concat(bootstrap.PreKubeadmCommands, commands)
	}
	if b.infrastructure.Ignition != "" {
		bootstrap.Format, bootstrap.Ignition.ContainerLinuxConfig.AdditionalConfig = bootstrapv1.Ignition, b.infrastructure.Ignition
	}
	b.addEgress(&bootstrap)
	return bootstrap
}

// withSignedKubelet has the kubelet ask for a serving certificate, where an add-on is there to approve it.
func (b *builder) withSignedKubelet(own flags) flags {
	if b.Revision.Cluster.Addons.SignsKubelets() {
		own["rotate-server-certificates"] = "true"
	}
	return own
}

// args lets extraArgs win. Only a default is ever overruled, since a clash with a field is refused.
func args(own flags, component v1.Component) (args []bootstrapv1.Arg) {
	maps.Copy(own, component.ExtraArgs)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		args = append(args, bootstrapv1.Arg{Name: name, Value: new(own[name])})
	}
	return args
}

func (b *builder) users() []bootstrapv1.User {
	keys := spec.SSHKeys(&b.Revision.Cluster)
	if len(keys) == 0 {
		return nil
	}
	return []bootstrapv1.User{{Name: "slipway", Shell: "/bin/bash", Sudo: "ALL=(ALL) NOPASSWD:ALL", SSHAuthorizedKeys: keys}}
}

// encodedFile keeps cloud-init from taking the content for a template.
func encodedFile(path, mode, content string) bootstrapv1.File {
	return bootstrapv1.File{Path: path, Permissions: mode, Encoding: bootstrapv1.Base64, Content: base64.StdEncoding.EncodeToString([]byte(content))}
}

// unlessIn lets a cluster's file take the place of one of Slipway's. Cluster API refuses a path that comes twice.
func unlessIn(taken, files []bootstrapv1.File) []bootstrapv1.File {
	return slices.DeleteFunc(files, func(file bootstrapv1.File) bool {
		return slices.ContainsFunc(taken, func(other bootstrapv1.File) bool { return other.Path == file.Path })
	})
}

func (b *builder) files() (files []bootstrapv1.File) {
	for _, file := range b.groupFiles() {
		files = append(files, encodedFile(file.Path, file.Permissions, file.Content))
	}
	return files
}

// groupFiles are sorted and their modes spelt one way, so that tidying the list replaces no machine.
func (b *builder) groupFiles() (files []v1.File) {
	for _, file := range b.Revision.Cluster.Files {
		if mode := cmp.Or(file.Permissions, "644"); spec.Gets(b.group, file) {
			file.Permissions = "0" + mode[len(mode)-3:]
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b v1.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}
