package magnum

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	// The labels and the annotation of this API's objects.
	labelSite        = "slipway.dev/magnum-site"
	labelUUID        = "slipway.dev/magnum-uuid"
	annotationRecord = "slipway.dev/magnum"

	pollEvery  = 10 * time.Millisecond
	seeTimeout = 5 * time.Second
)

// store is the manager's objects.
type store struct {
	// client reads from the cache, and live past it.
	client    client.Client
	live      client.Reader
	providers site.Providers
}

func namespaceOf(project string) string {
	name := v1.MagnumNamespacePrefix + project
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Sprintf("%s%.20x", v1.MagnumNamespacePrefix, sha256.Sum256([]byte(project)))
	}
	return name
}

// identity is what templates and clusters both have.
type identity struct {
	UUID    string `json:"uuid"`
	Project string `json:"project_id"`
	User    string `json:"user_id"`
	wire.Stamps
}

func (c *call) newIdentity() identity {
	return identity{UUID: uuid.NewString(), Project: c.caller.Project, User: c.caller.User.ID, Stamps: wire.Stamps{Created: wire.Now()}}
}

func (i identity) compare(other identity) int {
	return cmp.Or(i.Created.Compare(other.Created.Time), cmp.Compare(i.UUID, other.UUID))
}

func (c *call) metaOf(name string, of identity) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespaceOf(of.Project), Name: name, Labels: map[string]string{labelSite: c.site, labelUUID: of.UUID}}
}

// readRecord believes none outside its project's namespace, where other tenants could have written it.
func readRecord(object client.Object, record any, of *identity) bool {
	return json.Unmarshal([]byte(object.GetAnnotations()[annotationRecord]), record) == nil && object.GetNamespace() == namespaceOf(of.Project)
}

func writeRecord(to *metav1.ObjectMeta, record any) {
	// It holds only plain data.
	data, _ := json.Marshal(record)
	metav1.SetMetaDataAnnotation(to, annotationRecord, string(data))
}

// pick finds one item by its UUID, or else by its name.
func pick[T any](noun, ref string, items []*T, identify func(*T) (id, name string)) (*T, error) {
	var named []*T
	for _, item := range items {
		if id, name := identify(item); id == ref {
			return item, nil
		} else if name == ref {
			named = append(named, item)
		}
	}
	switch len(named) {
	case 0:
		return nil, wire.Errorf(http.StatusNotFound, "%s %s could not be found", noun, finding.Quote(ref))
	case 1:
		return named[0], nil
	}
	return nil, wire.Errorf(http.StatusConflict, "Multiple %ss exist with the name %s; use the UUID instead", noun, finding.Quote(ref))
}

// notFoundAs gives a missing reference another status.
func notFoundAs(status int, err error) error {
	if failure, ok := errors.AsType[*wire.Error](err); ok && failure.Status == http.StatusNotFound {
		failure.Status = status
	}
	return err
}

// see waits until the cache has a write, so that the caller's next request finds it.
func (s store) see(ctx context.Context, written client.Object) {
	s.await(ctx, written, func(cached client.Object, err error) bool {
		order, _ := resourceversion.CompareResourceVersion(cached.GetResourceVersion(), written.GetResourceVersion())
		return err == nil && order >= 0
	})
}

func (s store) delete(ctx context.Context, object client.Object) error {
	if err := s.client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}); err != nil {
		return client.IgnoreNotFound(err)
	}
	s.await(ctx, object, func(cached client.Object, err error) bool { return err != nil || cached.GetDeletionTimestamp() != nil })
	return nil
}

func (s store) await(ctx context.Context, object client.Object, isThere func(client.Object, error) bool) {
	cached := object.DeepCopyObject().(client.Object)
	// The write stands, whether or not the cache is late.
	_ = wait.PollUntilContextTimeout(ctx, pollEvery, seeTimeout, true, func(ctx context.Context) (bool, error) {
		return isThere(cached, s.client.Get(ctx, client.ObjectKeyFromObject(object), cached)), nil
	})
}

// projectNamespace returns it as it is now, and makes it if it is missing.
func (s store) projectNamespace(ctx context.Context, project string) (*corev1.Namespace, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespaceOf(project)}}
	err := s.live.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
	if metav1.SetMetaDataLabel(&namespace.ObjectMeta, v1.LabelMagnumProject, "true"); !apierrors.IsNotFound(err) {
		return namespace, err
	}
	if err = s.client.Create(ctx, namespace); apierrors.IsAlreadyExists(err) {
		err = s.live.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
	}
	return namespace, err
}

// secret returns site.ErrNoSecret for one that is missing.
func (s store) secret(ctx context.Context, namespace, name string) (site.Credentials, error) {
	var found corev1.Secret
	err := s.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &found)
	if apierrors.IsNotFound(err) {
		return nil, site.ErrNoSecret
	}
	return found.Data, err
}

func (s store) siteLogin(ctx context.Context, at *v1.Site) (site.Credentials, error) {
	return s.providers.Login(at, func(ctx context.Context, name string) (site.Credentials, error) {
		return s.secret(ctx, v1.CredentialsNamespace, name)
	})(ctx)
}
