package records

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/buildinfo"
)

const pageSize = "500"

// reading lists kind after kind as of the moment at which it listed the first.
type reading struct {
	*API
	version string
	objects []*Object
}

// Snapshot returns every record, as of one moment.
func (a *API) Snapshot(ctx context.Context) (Set, error) {
	return a.read(ctx, func(r *reading) error { return r.everything(ctx) })
}

// SnapshotOf returns the records in one namespace, and the NodeImages, as of one moment.
func (a *API) SnapshotOf(ctx context.Context, namespace string) (Set, error) {
	return a.read(ctx, func(r *reading) error {
		return cmp.Or(r.custom(ctx, namespace), r.list(ctx, Secret, namespace, isLasting), r.list(ctx, NodeImage, "", all))
	})
}

func (a *API) read(ctx context.Context, fill func(*reading) error) (Set, error) {
	id, err := a.ManagerID(ctx)
	if err != nil {
		return Set{}, err
	}
	r := &reading{API: a}
	if err = fill(r); apierrors.IsResourceExpired(err) {
		// The server has compacted its history meanwhile, and will not again for minutes.
		r = &reading{API: a}
		err = fill(r)
	}
	return Set{Objects: r.objects, Header: Header{
		Slipway: buildinfo.Read().Slipway, Moment: v1.Moment{Manager: id, Version: r.version}, Time: time.Now().UTC(), Simulated: a.Simulated,
	}}, err
}

// ManagerID is the UID of kube-system, which lasts exactly as long as the manager's database.
func (a *API) ManagerID(ctx context.Context) (string, error) {
	system, err := answer[Object](ctx, a.at(a.rest.Get(), Namespace.WithVersion("v1"), "").Name(metav1.NamespaceSystem))
	if err != nil {
		return "", fmt.Errorf("reading the manager's ID: %w", err)
	}
	return string(system.UID), nil
}

func (r *reading) everything(ctx context.Context) error {
	if err := r.custom(ctx, ""); err != nil {
		return err
	}
	inUse := sets.New(v1.CredentialsNamespace)
	for _, object := range r.objects {
		inUse.Insert(object.Namespace)
	}
	err := r.list(ctx, Namespace, "", func(o *Object) bool {
		return inUse.Has(o.Name) || metav1.HasLabel(o.ObjectMeta, clusterv1.ProviderNameLabel) || metav1.HasLabel(o.ObjectMeta, v1.LabelMagnumProject)
	})
	if err != nil {
		return err
	}
	for _, namespace := range Where(r.objects, func(o *Object) bool { return o.Is(Namespace) }) {
		if err := cmp.Or(r.list(ctx, Secret, namespace.Name, isLasting), r.list(ctx, RoleBinding, namespace.Name, isTenants)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) custom(ctx context.Context, namespace string) error {
	for _, name := range slices.SortedFunc(maps.Keys(r.kinds), func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) }) {
		if name == Namespace || name == Secret || name == RoleBinding || namespace != "" && !r.kinds[name].namespaced {
			continue
		}
		if err := r.list(ctx, name, namespace, all); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) list(ctx context.Context, name schema.GroupKind, namespace string, keep func(*Object) bool) error {
	of := name.WithVersion(r.kinds[name].versions[0])
	for next := ""; ; {
		request := r.at(r.rest.Get(), of, namespace).Param("limit", pageSize)
		if next != "" {
			request.Param("continue", next)
		} else if r.version != "" {
			request.Param("resourceVersion", r.version).Param("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
		}
		page, err := answer[struct {
			Metadata metav1.ListMeta
			Items    []*Object
		}](ctx, request)
		if err != nil {
			return fmt.Errorf("listing %ss: %w", name.Kind, err)
		}
		r.version = cmp.Or(r.version, page.Metadata.ResourceVersion)
		for _, object := range page.Items {
			object.SetGroupVersionKind(of)
			if trim(object); keep(object) {
				r.objects = append(r.objects, object)
			}
		}
		if next = page.Metadata.Continue; next == "" {
			return nil
		}
	}
}

// trim drops what controllers find out again. The Stack's status alone says which releases ran.
func trim(o *Object) {
	if !o.Is(Stack) {
		delete(o.Fields, "status")
	}
	o.ResourceVersion, o.Generation = "", 0
	o.ManagedFields = slices.DeleteFunc(o.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "status" })
	for i := range o.ManagedFields {
		o.ManagedFields[i].Time = nil
	}
}

func all(*Object) bool { return true }

// isLasting leaves out the Secrets that are of use only where they were made.
func isLasting(secret *Object) bool {
	switch corev1.SecretType(strings.Trim(string(secret.Fields["type"]), `"`)) {
	case corev1.SecretTypeServiceAccountToken, corev1.SecretTypeBootstrapToken, "helm.sh/release.v1":
		return false
	}
	return !metav1.HasLabel(secret.ObjectMeta, v1.LabelRuns) && !metav1.HasAnnotation(secret.ObjectMeta, "cert-manager.io/certificate-name")
}

// isTenants holds for a binding that an operator has made to one of the tenants' roles.
func isTenants(o *Object) bool {
	binding, err := As[rbacv1.RoleBinding](o)
	return err == nil && len(o.OwnerReferences) == 0 && strings.HasPrefix(binding.RoleRef.Name, "slipway:tenant:")
}
