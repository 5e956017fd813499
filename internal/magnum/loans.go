package magnum

import (
	"context"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/site"
)

// loan is something that a caller has made in the cloud for a cluster, and that the manager removes.
type loan struct {
	ID string `json:"id"`
	// User owns an application credential. Without one, this is a server group.
	User string    `json:"user,omitempty"`
	Made wire.Time `json:"made"`
}

func (l loan) isCredential() bool { return l.User != "" }

// secret is the one that holds the cluster's credential, for its provider and its add-ons.
func (k *cluster) secret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: k.object.Namespace, Name: k.object.Name + "-credential"}}
}

func (c *call) borrowCredential(ctx context.Context, k *cluster) (loan, site.Credentials, error) {
	// During a rotation a user has two, and their names have to differ.
	name := k.UUID + "-" + utilrand.String(5)
	id, content, err := c.caller.NewCredential(ctx, name, "For the Kubernetes cluster "+k.Name+", which stops working without it")
	return loan{ID: id, User: c.caller.User.ID, Made: wire.Now()}, content, err
}

func (c *call) storeCredential(ctx context.Context, k *cluster, content site.Credentials) error {
	stored := k.secret()
	_, err := controllerutil.CreateOrUpdate(ctx, c.client, stored, func() error {
		stored.Data = content
		metav1.SetMetaDataLabel(&stored.ObjectMeta, v1.LabelAddonSecret, "true")
		// A new cluster's Secret comes first, and is stored again once it can have its owner.
		if k.object.UID == "" {
			return nil
		}
		return controllerutil.SetOwnerReference(k.object, stored, c.client.Scheme())
	})
	return err
}

// borrowServerGroup gives a group's settings one, if its labels ask for that.
func (c *call) borrowServerGroup(ctx context.Context, k *cluster, g *group, settings *v1.OpenStackSettings) (_ []loan, err error) {
	policy := k.policyOf(g, c.settings.DefaultLabels)
	if policy == "" {
		return nil, nil
	}
	if settings.ServerGroup, err = c.view.NewServerGroup(ctx, k.object.Name+"-"+g.Name, policy); err != nil {
		return nil, err
	}
	return []loan{{ID: settings.ServerGroup, Made: wire.Now()}}, nil
}

// giveBack removes what a request has made before it failed.
func (c *call) giveBack(ctx context.Context, loans []loan) {
	for _, l := range loans {
		remove := c.view.DeleteServerGroup
		if l.isCredential() {
			remove = c.caller.DeleteCredential
		}
		if err := remove(context.WithoutCancel(ctx), l.ID); err != nil {
			ctrl.Log.Error(err, "A refused Magnum request leaves something behind", "id", l.ID, "project", c.caller.Project)
		}
	}
}

// renewCredential records the new one before it is used, so that neither can be lost track of.
func (c *call) renewCredential(ctx context.Context, of *cluster) error {
	borrowed, content, err := c.borrowCredential(ctx, of)
	if err != nil {
		return err
	}
	k, err := c.change(ctx, of, func(k *cluster) error {
		k.Loans = append(k.Loans, borrowed)
		return nil
	})
	if err != nil {
		c.giveBack(ctx, []loan{borrowed})
		return err
	}
	return c.storeCredential(ctx, k, content)
}

func (c *call) rotateCredential(ctx context.Context) (any, error) {
	k, err := c.namedCluster(ctx, ownProject)
	if err != nil {
		return nil, err
	}
	// Nova looks for a key pair among those of the user who makes the server.
	if err := c.checkKeyPair(ctx, k.KeyPair); err != nil {
		return nil, notFoundAs(http.StatusBadRequest, err)
	}
	return accepted(k), c.renewCredential(ctx, k)
}
