package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/operate"
	"github.com/slipway-k8s/slipway/internal/review"
	"github.com/slipway-k8s/slipway/internal/spec"
)

type deleteOptions struct {
	args                      []string
	paths                     *[]string
	yes, wait, ignoreNotFound bool
	volumes, abandon          bool
	timeout                   time.Duration
}

func (a *app) delete() *cobra.Command {
	var o deleteOptions
	cmd := &cobra.Command{
		Use:   "delete ([cluster|site|image|template] NAME... | -f FILE...)",
		Short: "Delete clusters, sites, node images or templates",
		Long: `Deletes a cluster's LoadBalancer Services, then all its machines and their disks,
and waits until they are gone. That needs a yes: at the prompt, or with --yes.
Persistent volumes are kept unless --volumes is given. Whatever stays at the site
is listed.

A Site or NodeImage can be deleted only with or after the clusters that use it.`,
		Example: `  slipway delete demo
  slipway delete -f site.yaml -f cluster.yaml --yes`,
		ValidArgsFunction: a.completeObjects,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.args = args
			return a.runDelete(cmd.Context(), o)
		},
	}
	o.paths = filesFlag(cmd, "delete the objects in this file, folder or -; repeatable")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "delete clusters without asking")
	cmd.Flags().BoolVar(&o.wait, "wait", true, "wait until the clusters are gone")
	cmd.Flags().BoolVar(&o.ignoreNotFound, "ignore-not-found", false, "pass over objects that do not exist")
	cmd.Flags().BoolVar(&o.volumes, "volumes", false, "also delete the persistent volumes whose reclaim policy is Delete")
	cmd.Flags().BoolVar(&o.abandon, "abandon", false, "do not wait for load balancers and volumes to be released; list them instead")
	timeoutFlag(cmd, &o.timeout)
	return cmd
}

func (a *app) runDelete(ctx context.Context, o deleteOptions) error {
	if _, names := kindAndNames(o.args); (len(names) == 0) == (len(*o.paths) == 0) {
		return refuse("say what to delete, either by name or with -f")
	}
	m, err := a.connect()
	if err != nil {
		return err
	}
	doomed, err := a.findDoomed(ctx, m, o)
	if err != nil {
		return err
	}
	others := (&spec.Set{Sites: doomed.Sites, Images: doomed.Images, Templates: doomed.Templates}).Objects()
	if err := a.checkUnused(ctx, m, (&spec.Set{Sites: doomed.Sites, Images: doomed.Images}).Objects(), doomed.Clusters); err != nil {
		return err
	}
	// A Site or image is in use until its last cluster is gone.
	if err := a.deleteClusters(ctx, m, doomed.Clusters, o, o.wait || len(others) > 0); err != nil {
		return err
	}
	for _, object := range slices.Backward(others) {
		if err := m.remove(ctx, object); err != nil {
			return err
		}
		a.printf("%s deleted", label(spec.Ref(object)))
	}
	return nil
}

// findDoomed fetches all that is to be deleted, so that one wrong name deletes nothing.
func (a *app) findDoomed(ctx context.Context, m *manager, o deleteOptions) (*spec.Set, error) {
	var refs []v1.ObjectRef
	kind, names := kindAndNames(o.args)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		// Each may have a kind of its own, as in what apply prints.
		refs = append(refs, m.Ref(splitKind(name, kind)))
	}
	if len(*o.paths) > 0 {
		reader, err := a.read(*o.paths, m.Namespace)
		if err != nil {
			return nil, err
		}
		if err := a.showFindings(reader.With(nil)); err != nil {
			return nil, err
		}
		for _, object := range reader.Set.Objects() {
			refs = append(refs, spec.Ref(object))
		}
	}

	doomed := &spec.Set{}
	for _, ref := range refs {
		switch object, err := m.Fetch(ctx, ref); {
		case err == nil:
			doomed.Add(object)
		case !o.ignoreNotFound || !errors.As(err, new(operate.MissingError)):
			return nil, err
		}
	}
	return doomed, nil
}

// checkUnused refuses Sites and images that clusters other than the doomed ones use.
func (a *app) checkUnused(ctx context.Context, m *manager, objects []spec.Object, doomed []*v1.ManagedCluster) error {
	if len(objects) == 0 {
		return nil
	}
	var revisions v1.ClusterRevisionList
	if err := m.List(ctx, &revisions); err != nil {
		return err
	}
	staying := slices.DeleteFunc(revisions.Items, func(revision v1.ClusterRevision) bool {
		return slices.ContainsFunc(doomed, func(cluster *v1.ManagedCluster) bool {
			return client.ObjectKeyFromObject(cluster) == client.ObjectKeyFromObject(&revision)
		})
	})
	var findings finding.List
	for _, object := range objects {
		review.Deletion(&findings, spec.Ref(object), staying)
	}
	return a.showFindings(findings)
}

// remove deletes the very object that was confirmed, and no later one of its name.
func (m *manager) remove(ctx context.Context, object spec.Object) error {
	if err := m.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting %s: %w", label(spec.Ref(object)), err)
	}
	return nil
}
