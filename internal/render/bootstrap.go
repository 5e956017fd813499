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
	bootstrap.ClusterConfiguration = bootstrapv1.ClusterConfiguration{
		APIServer:         bootstrapv1.APIServer{ExtraArgs: args(cluster.APIServer)},
		ControllerManager: bootstrapv1.ControllerManager{ExtraArgs: args(cluster.ControllerManager)},
		Scheduler:         bootstrapv1.Scheduler{ExtraArgs: args(cluster.Scheduler)},
	}
	bootstrap.InitConfiguration.NodeRegistration = bootstrap.JoinConfiguration.NodeRegistration
	bootstrap.Files = slices.Concat(b.infrastructure.ControlPlaneFiles, bootstrap.Files)
	bootstrap.PreKubeadmCommands = slices.Concat(bootstrap.PreKubeadmCommands, b.infrastructure.ControlPlaneCommands)
	bootstrap.PostKubeadmCommands = b.infrastructure.ControlPlaneFinalCommands
	return bootstrap
}

func (b *builder) workerBootstrap() bootstrapv1.KubeadmConfigSpec {
	registration := b.infrastructure.Registration
	registration.KubeletExtraArgs = slices.Concat(registration.KubeletExtraArgs, b.withZoneLabel(args(b.Revision.Cluster.Kubelet)))
	bootstrap := bootstrapv1.KubeadmConfigSpec{
		JoinConfiguration: bootstrapv1.JoinConfiguration{NodeRegistration: registration},
		Files:             b.files(), PreKubeadmCommands: b.infrastructure.Commands,
	}
	if prepare := b.infrastructure.Prepare; prepare != nil {
		files, commands := prepare(b.group)
		bootstrap.Files, bootstrap.PreKubeadmCommands = slices.Concat(files, bootstrap.Files), slices.Concat(bootstrap.PreKubeadmCommands, commands)
	}
	if b.infrastructure.Ignition != "" {
		bootstrap.Format, bootstrap.Ignition.ContainerLinuxConfig.AdditionalConfig = bootstrapv1.Ignition, b.infrastructure.Ignition
	}
	return bootstrap
}

func args(component v1.Component) (args []bootstrapv1.Arg) {
	for _, name := range slices.Sorted(maps.Keys(component.ExtraArgs)) {
		args = append(args, bootstrapv1.Arg{Name: name, Value: new(component.ExtraArgs[name])})
	}
	return args
}

// files are sorted and their modes spelt one way, so that tidying the list replaces no machine.
func (b *builder) files() (files []bootstrapv1.File) {
	for _, file := range b.Revision.Cluster.Files {
		if !spec.Gets(b.group, file) {
			continue
		}
		mode := cmp.Or(file.Permissions, "644")
		// As plain text, cloud-init would take the content for a template.
		files = append(files, bootstrapv1.File{
			Path: file.Path, Permissions: "0" + mode[len(mode)-3:],
			Encoding: bootstrapv1.Base64, Content: base64.StdEncoding.EncodeToString([]byte(file.Content)),
		})
	}
	slices.SortFunc(files, func(a, b bootstrapv1.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}
