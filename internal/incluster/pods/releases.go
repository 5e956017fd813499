package pods

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/incluster/inventory"
)

// A release is kept in a Secret, since its manifest may have some.
const (
	storedPurpose = "releases"
	storedKey     = "release.json.gz"
)

var secretKind = corev1.SchemeGroupVersion.WithKind("Secret")

func keyOf(id string) client.ObjectKey {
	return client.ObjectKey{Namespace: namespace, Name: "slipway.release-" + digest(id)}
}

// Prepare implements component.Runner.
func (r *Runner) Prepare(ctx context.Context, request component.Request) (*component.Release, error) {
	if err := r.mayInstall(ctx); err != nil {
		return nil, err
	}
	request.Pods = true
	release, err := r.Fetch(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, crd := range release.CRDs() {
		if foreign, err := inventory.IsForeign(ctx, r.Client, crd.GetName()); err != nil {
			return nil, err
		} else if foreign {
			return nil, fmt.Errorf("someone else has installed its CRD %s; leave it out of the Stack, or remove their copy", crd.GetName())
		}
	}
	release.ID = fmt.Sprintf("%s-%s-%s", release.Name, release.Version, strings.ToLower(rand.Text()[:8]))
	if err := r.store(ctx, release); err != nil {
		return nil, err
	}
	return release, r.grantKinds(ctx, release)
}

func (r *Runner) store(ctx context.Context, release *component.Release) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(release), packer.Close()); err != nil {
		return err
	}
	if packed.Len() > corev1.MaxSecretSize {
		return errors.New("its manifest is too large for a Secret, even compressed; install it with clusterctl, and it is adopted")
	}
	key := keyOf(release.ID)
	return r.Client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{inventory.OwnLabel: storedPurpose}},
		Immutable:  new(true), Data: map[string][]byte{storedKey: packed.Bytes()},
	})
}

// Has implements component.Runner. A failure to ask is no reason to install anew.
func (r *Runner) Has(installed v1.Installed) bool {
	ctx, cancel := bounded()
	defer cancel()
	secret := &metav1.PartialObjectMetadata{}
	secret.SetGroupVersionKind(secretKind)
	return installed.Release == "" || !apierrors.IsNotFound(r.Client.Get(ctx, keyOf(installed.Release), secret))
}

// Load implements component.Runner.
func (r *Runner) Load(id string) (*component.Release, error) {
	if release, loaded := r.releases.Load(id); loaded {
		return release.(*component.Release), nil
	}
	ctx, cancel := bounded()
	defer cancel()
	var secret corev1.Secret
	if err := r.Client.Get(ctx, keyOf(id), &secret); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the release %s: %w", id, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	release := &component.Release{}
	unpacker, err := gzip.NewReader(bytes.NewReader(secret.Data[storedKey]))
	if err == nil {
		err = json.NewDecoder(unpacker).Decode(release)
	}
	if err != nil {
		return nil, fmt.Errorf("the Secret %s is damaged: %w; delete it, and the release is fetched again", keyOf(id), err)
	}
	r.releases.Store(id, release)
	return release, nil
}

// Keep implements component.Runner.
func (r *Runner) Keep(set []v1.Installed) error {
	ctx, cancel := bounded()
	defer cancel()
	isKept := func(key client.ObjectKey) bool {
		return slices.ContainsFunc(set, func(c v1.Installed) bool { return keyOf(c.Release) == key })
	}
	for id := range r.releases.Range {
		if !isKept(keyOf(id.(string))) {
			r.releases.Delete(id)
		}
	}
	stored, err := r.list(ctx, secretKind, namespace, storedPurpose)
	for _, secret := range stored {
		if isKept(client.ObjectKeyFromObject(&secret)) {
			continue
		}
		if err := r.revokeKinds(ctx, secret.Name); err != nil {
			return err
		}
		if err := r.Client.Delete(ctx, &secret); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("removing the Secret %s: %w", secret.Name, err)
		}
	}
	return err
}
