package magnum

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/again"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/label"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
)

const (
	// These annotations of a project's namespace end in the Site's name.
	annotationQuota    = "quota.magnum.slipway.dev/"
	annotationReserved = "reserved.magnum.slipway.dev/"

	quotaResource = "Cluster"
)

var patiently = wait.Backoff{Steps: 30, Duration: pollEvery, Factor: 1.2, Jitter: 1}

type quotaFields struct {
	Project  string    `json:"project_id"`
	Resource string    `json:"resource"`
	Limit    *wire.Int `json:"hard_limit"`
}

type quota struct {
	ID int `json:"id"`
	quotaFields
	wire.Stamps
}

func (c *call) quotaOf(namespace *corev1.Namespace) (stored *quota) {
	if json.Unmarshal([]byte(namespace.Annotations[annotationQuota+c.site]), &stored) != nil || stored == nil || stored.Limit == nil {
		return nil
	}
	return stored
}

func (c *call) quotas(ctx context.Context) (found []*quota, _ error) {
	var namespaces corev1.NamespaceList
	err := c.live.List(ctx, &namespaces, client.HasLabels{v1.LabelMagnumProject})
	for i := range namespaces.Items {
		if stored := c.quotaOf(&namespaces.Items[i]); stored != nil {
			found = append(found, stored)
		}
	}
	slices.SortStableFunc(found, func(a, b *quota) int { return a.ID - b.ID })
	return found, err
}

// annotate sets one of a project's annotations from what the namespace holds, atomically. An edit that returns nil removes it.
func (c *call) annotate(ctx context.Context, project, key string, edit func(*corev1.Namespace) (any, error)) error {
	return again.While(patiently, apierrors.IsConflict, func() error {
		namespace, err := c.projectNamespace(ctx, project)
		if err != nil {
			return err
		}
		value, err := edit(namespace)
		if err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(namespace.DeepCopy(), client.MergeFromWithOptimisticLock{})
		if delete(namespace.Annotations, key+c.site); value != nil {
			// It holds only plain data.
			data, _ := json.Marshal(value)
			metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, key+c.site, string(data))
		}
		return c.client.Patch(ctx, namespace, patch)
	})
}

// reservations maps the clusters that are being made to when their requests will have ended.
func (c *call) reservations(namespace *corev1.Namespace) map[string]time.Time {
	reserved := map[string]time.Time{}
	// There may be none.
	_ = json.Unmarshal([]byte(namespace.Annotations[annotationReserved+c.site]), &reserved)
	maps.DeleteFunc(reserved, func(_ string, until time.Time) bool { return time.Now().After(until) })
	return reserved
}

// reserve takes a place in the quota for a cluster that is about to be stored. Whoever misses the reservation
// has read the namespace after its release, and so finds the cluster. This holds between replicas too.
func (c *call) reserve(ctx context.Context, name string) error {
	c.reserving.Lock()
	defer c.reserving.Unlock()
	return c.annotate(ctx, c.caller.Project, annotationReserved, func(namespace *corev1.Namespace) (any, error) {
		stored := &metav1.PartialObjectMetadataList{}
		stored.SetGroupVersionKind(v1.GroupVersion.WithKind(v1.KindManagedCluster + "List"))
		if err := c.live.List(ctx, stored, client.InNamespace(namespace.Name), client.MatchingLabels{labelSite: c.site}); err != nil {
			return nil, err
		}
		reserved, limit := c.reservations(namespace), int(*c.settings.ClusterLimit)
		if own := c.quotaOf(namespace); own != nil {
			limit = int(*own.Limit)
		}
		taken := sets.KeySet(reserved)
		for _, item := range stored.Items {
			taken.Insert(item.Name)
		}
		if taken.Has(name) {
			return nil, wire.Errorf(http.StatusConflict, "The stack ID that was drawn is taken; try again")
		} else if taken.Len() >= limit {
			return nil, wire.Errorf(http.StatusForbidden, "Resource limit exceeded: the project may have %s; delete one, or ask for a larger quota", finding.Count(limit, "cluster"))
		}
		reserved[name] = time.Now().Add(2 * workTimeout)
		return reserved, nil
	})
}

func (c *call) release(ctx context.Context, name string) {
	// One that stays runs out.
	_ = c.annotate(ctx, c.caller.Project, annotationReserved, func(namespace *corev1.Namespace) (any, error) {
		reserved := c.reservations(namespace)
		delete(reserved, name)
		return reserved, nil
	})
}

func (c *call) listQuotas(ctx context.Context) (any, error) {
	found, err := c.quotas(ctx)
	if err != nil {
		return nil, err
	}
	if everyone, _ := label.ParseSwitch(c.r.URL.Query().Get("all_tenants")); !everyone {
		found = slices.DeleteFunc(found, func(q *quota) bool { return q.Project != c.caller.Project })
	}
	whole := func(q *quota) any { return q }
	return wire.Listing[*quota]{
		Key: "quotas", URL: c.ownURL(), Items: found, Marker: func(q *quota) string { return strconv.Itoa(q.ID) }, Whole: whole, Fields: quota{}, Shown: whole,
	}.Page(c.r.URL.Query())
}

// namedQuota returns the path's project, and its quota if it has one.
func (c *call) namedQuota(ctx context.Context) (string, *quota, error) {
	project, namespace := c.r.PathValue("project"), &corev1.Namespace{}
	if err := cmp.Or(c.mayRead(project), checkResource(c.r.PathValue("resource"))); err != nil {
		return "", nil, err
	}
	err := c.live.Get(ctx, client.ObjectKey{Name: namespaceOf(project)}, namespace)
	return project, c.quotaOf(namespace), client.IgnoreNotFound(err)
}

func checkResource(resource string) error {
	if resource != quotaResource {
		return wire.Invalid("resource", "%s is not %s", finding.Quote(resource), quotaResource)
	}
	return nil
}

func (c *call) getQuota(ctx context.Context) (any, error) {
	project, stored, err := c.namedQuota(ctx)
	if stored == nil {
		return quotaFields{project, quotaResource, new(wire.Int(*c.settings.ClusterLimit))}, err
	}
	return stored, err
}

func (c *call) createQuota(ctx context.Context) (any, error) {
	made := quota{ID: 1, quotaFields: quotaFields{Resource: quotaResource, Limit: new(wire.Int(1))}, Stamps: wire.Stamps{Created: wire.Now()}}
	if err := c.decode(&made.quotaFields); err != nil {
		return nil, err
	} else if err := cmp.Or(required("project_id", made.Project != ""), required("hard_limit", made.Limit != nil), checkResource(made.Resource)); err != nil {
		return nil, err
	}
	if exists, err := c.view.HasProject(ctx, made.Project); !exists {
		return nil, cmp.Or(err, wire.Errorf(http.StatusNotFound, "Project %s could not be found; give its ID", finding.Quote(made.Project)))
	}
	others, err := c.quotas(ctx)
	if err != nil {
		return nil, err
	} else if len(others) > 0 {
		made.ID += others[len(others)-1].ID
	}
	return made, c.annotate(ctx, made.Project, annotationQuota, func(namespace *corev1.Namespace) (any, error) {
		if c.quotaOf(namespace) != nil {
			return nil, wire.Errorf(http.StatusConflict, "Quota for project %s already exists for resource %s", made.Project, quotaResource)
		}
		return made, nil
	})
}

func (c *call) existingQuota(ctx context.Context) (*quota, error) {
	project, stored, err := c.namedQuota(ctx)
	if stored == nil {
		return nil, cmp.Or(err, wire.Errorf(http.StatusNotFound, "Project %s has no quota of its own", finding.Quote(project)))
	}
	return stored, err
}

func (c *call) patchQuota(ctx context.Context) (any, error) {
	var given quotaFields
	if err := c.decode(&given); err != nil {
		return nil, err
	}
	stored, err := c.existingQuota(ctx)
	if err := cmp.Or(err, required("hard_limit", given.Limit != nil)); err != nil {
		return nil, err
	}
	stored.Limit, stored.Updated = given.Limit, wire.Now()
	return stored, c.annotate(ctx, stored.Project, annotationQuota, func(*corev1.Namespace) (any, error) { return stored, nil })
}

func (c *call) deleteQuota(ctx context.Context) (any, error) {
	stored, err := c.existingQuota(ctx)
	if err != nil {
		return nil, err
	}
	return nil, c.annotate(ctx, stored.Project, annotationQuota, func(*corev1.Namespace) (any, error) { return nil, nil })
}
