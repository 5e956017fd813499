package openstack_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/explain"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
	"github.com/slipway-k8s/slipway/internal/spec"
)

var provider openstack.Provider

const imageName = "ubuntu-2404-kube-v1.34.3"

// scene is a set of documents, and what a manager holds. With a secret, the cloud is asked.
type scene struct {
	t       testing.TB
	site    *v1.Site
	images  []*v1.NodeImage
	cluster *v1.ManagedCluster
	more    []spec.Object
	options review.Options
	secret  site.Credentials
	// known is a problem that every review of the scene has, and that is left out.
	known string
}

// newScene has a cluster that peaks at 2 + 3 machines.
func newScene(t testing.TB) *scene {
	s := &scene{t: t, site: &v1.Site{}, cluster: &v1.ManagedCluster{}, options: review.Options{Providers: site.Providers{provider}, Held: review.Held{
		Running: map[v1.ObjectRef]*v1.ClusterRevisionSpec{}, Machines: map[v1.ObjectRef][]explain.Machine{},
	}}}
	s.options.Secret = func(context.Context, string) (site.Credentials, error) { return s.secret, nil }
	s.site.Name, s.cluster.Namespace, s.cluster.Name = "cloud", "default", "prod"
	s.site.Spec.Credentials, s.site.Spec.WorkloadCredentials = "cloud", "cloud-workloads"
	return s.withImage(imageName, "1.34.3").withCluster(`site: cloud, version: "1.34", nodeGroups: [{name: web, replicas: 2}]`).withSite(`
		authURL: "https://127.0.0.1:5000/v3", externalNetwork: public,
		flavors: [{name: m1.large, cpu: 4, memory: 8Gi}, {name: m1.medium, cpu: 2, memory: 4Gi}, {name: m1.small, cpu: 1, memory: 2Gi}]`)
}

// merge sets some fields, given as the inside of a YAML map.
func (s *scene) merge(fields string, into any) *scene {
	s.t.Helper()
	require.NoError(s.t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), into))
	return s
}

func (s *scene) withSite(fields string) *scene {
	return s.merge("openstack: {"+strings.ReplaceAll(fields, "\t", " ")+"}", &s.site.Spec)
}

func (s *scene) withCluster(fields string) *scene { return s.merge(fields, &s.cluster.Spec) }

func (s *scene) withImage(ref, version string) *scene {
	image := &v1.NodeImage{Spec: v1.NodeImageSpec{Site: "cloud", Ref: ref, Version: version, OS: "ubuntu"}}
	image.Name = fmt.Sprint("image", len(s.images))
	s.images = append(s.images, image)
	return s
}

func (s *scene) review(ctx context.Context) *review.Result {
	set := &spec.Set{Sites: []*v1.Site{s.site}, Images: s.images, Clusters: []*v1.ManagedCluster{s.cluster}}
	for _, object := range s.more {
		set.Add(object)
	}
	result := review.Documents(set, s.options)
	if s.secret != nil {
		result.Check(ctx)
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f v1.Finding) bool { return f.Problem == s.known })
	return result
}

// finds wants one finding for each pattern, in order.
func (s *scene) finds(want ...string) {
	s.t.Helper()
	requireFindings(s.t, s.review(s.t.Context()).Findings, want...)
}

// start takes the cluster to run as it resolves.
func (s *scene) start() review.Cluster {
	s.t.Helper()
	result := s.review(s.t.Context())
	require.Empty(s.t, sentences(result.Findings.Errors()))
	s.options.Held.Running[spec.Ref(s.cluster)] = result.Clusters[0].Revision
	return result.Clusters[0]
}

func sentences(findings finding.List) (text string) {
	for _, f := range findings {
		text += fmt.Sprintf("%s %s: %s; %s\n", f.Severity, f.Field, f.Problem, f.Cure)
	}
	return text
}

func requireFindings(t testing.TB, findings finding.List, want ...string) {
	t.Helper()
	require.Len(t, findings, len(want), "wanted %q, got:\n%s", want, sentences(findings))
	for i, pattern := range want {
		require.Regexp(t, pattern, sentences(findings[i:i+1]))
		require.NotEmpty(t, findings[i].Cure)
	}
}
