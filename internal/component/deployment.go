package component

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// managerContainer is the name that clusterctl's contract gives the one container that matters.
const managerContainer = "manager"

// manager reads from the Deployment what the kubelet would give its container.
func (m *manifest) manager(name string) (*Manager, error) {
	deployment := m.deployments[0]
	pod := deployment.Spec.Template.Spec
	i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == managerContainer || len(pod.Containers) == 1 })
	switch {
	case i < 0:
		return nil, fmt.Errorf("its Deployment has no container named %q", managerContainer)
	case len(pod.InitContainers) > 0:
		return nil, errors.New("its Deployment has init containers, which the embedded plane does not run")
	}
	container := pod.Containers[i]
	manager := &Manager{
		Name: name, Namespace: deployment.Namespace, ServiceAccount: cmp.Or(pod.ServiceAccountName, "default"),
		Image: container.Image, Files: m.files(pod.Volumes, container.VolumeMounts),
	}
	values, err := m.environment(manager, container)
	if err != nil {
		return nil, err
	}
	manager.Command, manager.Args = expand(container.Command, values), expand(container.Args, values)

	if probe := cmp.Or(container.ReadinessProbe, container.LivenessProbe); probe != nil && probe.HTTPGet != nil {
		manager.HealthPort, manager.ReadyPath, manager.AlivePath = portOf(container, probe.HTTPGet.Port), probe.HTTPGet.Path, probe.HTTPGet.Path
	}
	if probe := container.LivenessProbe; probe != nil && probe.HTTPGet != nil {
		manager.AlivePath = probe.HTTPGet.Path
	}
	if m.webhookService != nil {
		if manager.WebhookPort = m.webhookPort(container); manager.WebhookPort == 0 {
			return nil, fmt.Errorf("its webhooks name the Service %s, which leads to no port of the manager", m.webhookService.Name)
		}
	}
	return manager, nil
}

func (m *manifest) webhookPort(container corev1.Container) uint16 {
	for _, service := range m.services {
		for _, port := range service.Spec.Ports {
			if service.Name == m.webhookService.Name && port.Port == ptr.Deref(m.webhookService.Port, 443) {
				return portOf(container, cmp.Or(port.TargetPort, intstr.FromInt32(port.Port)))
			}
		}
	}
	return 0
}

func portOf(container corev1.Container, port intstr.IntOrString) uint16 {
	for _, named := range container.Ports {
		if port.Type == intstr.String && named.Name == port.StrVal {
			return uint16(named.ContainerPort)
		}
	}
	return uint16(port.IntVal)
}

// environment sets a manager's variables, and returns them by name.
func (m *manifest) environment(manager *Manager, container corev1.Container) (map[string]string, error) {
	if len(container.EnvFrom) > 0 {
		return nil, errors.New("its Deployment has envFrom, which the embedded plane does not follow")
	}
	values := map[string]string{}
	for _, variable := range container.Env {
		value, found, optional := expand([]string{variable.Value}, values)[0], true, false
		var data []byte
		switch from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{}); {
		case from.SecretKeyRef != nil:
			data, found = m.secret(from.SecretKeyRef.Name)[from.SecretKeyRef.Key]
			value, optional = string(data), ptr.Deref(from.SecretKeyRef.Optional, false)
		case from.ConfigMapKeyRef != nil:
			data, found = m.configMap(from.ConfigMapKeyRef.Name)[from.ConfigMapKeyRef.Key]
			value, optional = string(data), ptr.Deref(from.ConfigMapKeyRef.Optional, false)
		case from.FieldRef != nil:
			// There is no pod, so no UID: Cluster API then knows that it runs in none of its clusters.
			value = map[string]string{
				"metadata.namespace": manager.Namespace, "metadata.name": manager.Name, "spec.serviceAccountName": manager.ServiceAccount,
			}[from.FieldRef.FieldPath]
		case from.ResourceFieldRef != nil:
			found, optional = false, true
		}
		if found {
			values[variable.Name], manager.Env = value, append(manager.Env, variable.Name+"="+value)
		} else if !optional {
			return nil, fmt.Errorf("its variable %s comes from a Secret or ConfigMap that is not in the manifest", variable.Name)
		}
	}
	return values, nil
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) as the kubelet does.
func expand(words []string, values map[string]string) (expanded []string) {
	for _, word := range words {
		expanded = append(expanded, reference.ReplaceAllStringFunc(word, func(match string) string {
			if match == "$$" {
				return "$"
			} else if value, ok := values[match[2:len(match)-1]]; ok {
				return value
			}
			return match
		}))
	}
	return expanded
}

// files returns what the manifest's own Secrets and ConfigMaps put in the container.
// The webhook's certificate is not among them, since cert-manager would have made it.
func (m *manifest) files(volumes []corev1.Volume, mounts []corev1.VolumeMount) map[string][]byte {
	contents := map[string]map[string][]byte{}
	for _, volume := range volumes {
		if volume.Secret != nil {
			contents[volume.Name] = selected(m.secret(volume.Secret.SecretName), volume.Secret.Items)
		} else if volume.ConfigMap != nil {
			contents[volume.Name] = selected(m.configMap(volume.ConfigMap.Name), volume.ConfigMap.Items)
		}
	}
	files := map[string][]byte{}
	for _, mount := range mounts {
		for name, content := range contents[mount.Name] {
			switch mount.SubPath {
			case "":
				files[path.Join("/", mount.MountPath, name)] = content
			case name:
				files[path.Join("/", mount.MountPath)] = content
			}
		}
	}
	return files
}

func selected(data map[string][]byte, items []corev1.KeyToPath) map[string][]byte {
	if len(items) == 0 {
		return data
	}
	chosen := map[string][]byte{}
	for _, item := range items {
		if content, ok := data[item.Key]; ok {
			chosen[item.Path] = content
		}
	}
	return chosen
}

func (m *manifest) secret(name string) map[string][]byte {
	for _, secret := range m.secrets {
		if secret.Name == name {
			return merged(secret.Data, secret.StringData)
		}
	}
	return nil
}

func (m *manifest) configMap(name string) map[string][]byte {
	for _, configMap := range m.configMaps {
		if configMap.Name == name {
			return merged(configMap.BinaryData, configMap.Data)
		}
	}
	return nil
}

func merged(binary map[string][]byte, text map[string]string) map[string][]byte {
	all := map[string][]byte{}
	maps.Copy(all, binary)
	for key, value := range text {
		all[key] = []byte(value)
	}
	return all
}
