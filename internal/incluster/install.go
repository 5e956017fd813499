package incluster

import (
	"cmp"
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/incluster/inventory"
	"github.com/slipway-k8s/slipway/internal/incluster/pods"
	"github.com/slipway-k8s/slipway/internal/stack"
	"github.com/slipway-k8s/slipway/internal/versions"
)

const (
	fieldOwner    = client.FieldOwner("slipway-install")
	installerRole = "slipway:provider-installer"
	// oldestHost is the first with admission policies, and with a pod's sleep before it stops.
	oldestHost = "1.30"
)

// Install installs or upgrades the manager, and returns once it is ready. Progress gets a line whenever there is news.
func Install(ctx context.Context, config *rest.Config, options Options, progress func(string)) error {
	if err := Apply(ctx, config, options, progress); err != nil {
		return err
	}
	return Await(ctx, config, progress)
}

// Apply is Install without the wait. A *RefusalError comes before any change.
func Apply(ctx context.Context, config *rest.Config, options Options, progress func(string)) error {
	objects, err := Objects(options)
	if err != nil {
		return err
	}
	c, err := pods.NewClient(config)
	if err != nil {
		return err
	}
	var findings finding.List
	r := findings.About(v1.ObjectRef{})
	if err := judgeServer(r, config); err != nil {
		return err
	}
	if !findings.Refused() {
		if err := cmp.Or(judgeContents(ctx, r, c, options), rehearse(ctx, r, c, objects)); err != nil {
			return err
		}
	}
	if findings.Refused() {
		return &RefusalError{findings}
	}
	for _, warning := range findings {
		progress("warning: " + finding.Sentence(warning))
	}
	for _, object := range objects {
		if err := apply(ctx, c, object); err != nil {
			return err
		}
	}
	if !options.WithoutProviders {
		return nil
	}
	named := metav1.ObjectMeta{Name: installerRole}
	return cmp.Or(client.IgnoreNotFound(c.Delete(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: named})), client.IgnoreNotFound(c.Delete(ctx, &rbacv1.ClusterRole{ObjectMeta: named})))
}

func apply(ctx context.Context, c client.Client, object *unstructured.Unstructured, options ...client.ApplyOption) error {
	if err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), append(options, fieldOwner, client.ForceOwnership)...); err != nil {
		return fmt.Errorf("installing %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}

func judgeServer(r finding.Report, config *rest.Config) error {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	info, err := server.ServerVersion()
	if err != nil {
		return err
	}
	if version, err := utilversion.ParseGeneric(info.GitVersion); err == nil && version.LessThan(utilversion.MustParseGeneric(oldestHost)) {
		r.Error("the cluster runs Kubernetes "+finding.Quote(info.GitVersion), "upgrade it to "+oldestHost+" or later")
	}
	_, err = server.ServerResourcesForGroupVersion(appsv1.SchemeGroupVersion.String())
	if apierrors.IsNotFound(err) {
		r.Error(config.Host+" is an embedded plane, which runs no pods", "name a cluster with --kubeconfig or --context")
	}
	return client.IgnoreNotFound(err)
}

// judgeContents looks at what the cluster has already.
func judgeContents(ctx context.Context, r finding.Report, c client.Client, options Options) error {
	var deployment appsv1.Deployment
	if err := c.Get(ctx, managerKey, &deployment); apierrors.IsForbidden(err) {
		// The rehearsal says so.
		return nil
	} else if client.IgnoreNotFound(err) != nil {
		return err
	}
	if release := deployment.Annotations["meta.helm.sh/release-name"]; release != "" {
		r.Error("the manager belongs to the Helm release "+finding.Quote(release), `change it with "helm upgrade"`)
	}
	if options.WithoutProviders {
		if running, err := pods.Components(ctx, c); err != nil {
			return err
		} else if len(running) > 0 {
			r.Field("--install-providers").Error("the manager runs "+finding.Choices(running), "keep the right, or first take them out of the Stack")
		}
	}
	others, err := inventory.Read(ctx, c)
	if err != nil {
		return err
	}
	builtIn := buildinfo.Read().ClusterAPI
	var stored v1.Stack
	// Without a manager there is no such kind.
	if c.Get(ctx, client.ObjectKey{Name: v1.StackName}, &stored) == nil {
		builtIn = stack.State{Stored: &stored, BuiltIn: builtIn}.Pins()[stack.Core]
	}
	others.JudgeVersions(r, cmp.Or(options.Catalogue, versions.Builtin()), builtIn)
	return others.JudgeCore(ctx, r, c)
}

// rehearse finds the first object that the API server would refuse. It cannot judge those that need an earlier one.
func rehearse(ctx context.Context, r finding.Report, c client.Client, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		switch err := apply(ctx, c, object, client.DryRunAll); {
		case apierrors.IsForbidden(err), apierrors.IsInvalid(err):
			r.Error(err.Error(), "install as an administrator of the cluster, and see that its policies admit what --render prints")
			return nil
		case client.IgnoreNotFound(err) != nil:
			return err
		}
	}
	return nil
}
