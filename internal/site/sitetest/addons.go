package sitetest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

// WorkloadFiles returns what a cluster's drivers are given, by NAMESPACE/NAME/KEY, and the authority that they trust.
func WorkloadFiles(t *testing.T, provider site.Provider, revision *v1.ClusterRevisionSpec, secret site.Credentials) (files map[string]string, authority []byte) {
	t.Helper()
	credentials, err := provider.Credentials(&revision.Site, secret)
	require.NoError(t, err)
	setup, err := provider.Addons(revision).Setup(credentials)
	require.NoError(t, err)
	files = map[string]string{}
	for _, object := range setup.Objects {
		switch object := object.(type) {
		case *corev1.Secret:
			for key, value := range object.Data {
				files[object.Namespace+"/"+object.Name+"/"+key] = string(value)
			}
		case *corev1.ConfigMap:
			for key, value := range object.Data {
				files[object.Namespace+"/"+object.Name+"/"+key] = value
			}
		}
	}
	return files, setup.Authority
}

// Classes lists the names of a driver's types, with a star after the default.
func Classes(driver site.Driver) (names []string) {
	for _, kind := range driver.Types {
		if kind.Name == driver.Default {
			kind.Name += "*"
		}
		names = append(names, kind.Name)
	}
	return names
}

func (s suite) cloudControllerFitsKubelets(t *testing.T) {
	revision := s.revision(t)
	addons := s.provider.Addons(revision)
	if addons == nil || addons.CloudController.Name == "" {
		require.NotContains(t, encode(t, s.provider.Render(revision).Registration), "cloud-provider", "the nodes would wait for ever")
		return
	}
	require.Contains(t, encode(t, addons.CloudController.Values), revision.ID, "two clusters would take each other's load balancers")
	require.Contains(t, Classes(addons.Disks), addons.Disks.Default+"*", "no class is the default")
	waits := func() bool {
		return strings.Contains(encode(t, s.provider.Render(revision).Registration), `{"name":"cloud-provider","value":"external"}`)
	}
	require.True(t, waits(), "the controller would see no node")
	revision.Cluster.Addons.CloudController.Enabled = new(false)
	require.Equal(t, addons.NodesWait, waits())
}

// kubeletFlagsComeOnce matters because Cluster API refuses a second, after the plan has passed.
func (s suite) kubeletFlagsComeOnce(t *testing.T) {
	for _, flag := range s.provider.Render(s.revision(t)).Registration.KubeletExtraArgs {
		result := s.review(t, v1.Kubelet{Component: v1.Component{ExtraArgs: map[string]string{flag.Name: "own"}}})
		if !result.Findings.Refused() {
			require.NotContains(t, encode(t, s.provider.Render(result.Clusters[0].Revision).Registration), `"`+flag.Name+`"`)
		}
	}
}
