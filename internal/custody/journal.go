package custody

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/internal/records"
)

const (
	// KeyField is where a journal's key is in its Secret.
	KeyField = "key"

	sealedField, digestField = "records", "digest"
	// maxSealed fits a ConfigMap.
	maxSealed   = 1000 << 10
	maxUnpacked = 256 << 20
)

var (
	journalKey = client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "slipway-journal"}

	// ErrTooLarge is for records that no journal can hold.
	ErrTooLarge = errors.New("the cluster's records are too large for its journal, so a restore will need a backup as new as its last change")
)

// Journal is a cluster's own copy of its records. Its administrator can neither read nor forge
// it, since the key stays with the manager and its backups.
type Journal struct {
	Cluster client.Client
	Key     []byte
}

// NewKey returns a key for a journal.
func NewKey() []byte {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It cannot fail.
	return key
}

// Entries picks what goes in a cluster's journal: its own objects, and the NodeImages that it runs.
func Entries(own, shared []*records.Object, revision *v1.ClusterRevisionSpec) []*records.Object {
	images := []string{revision.ImageName}
	for _, image := range revision.GroupImages {
		images = append(images, image.Name)
	}
	return slices.Concat(
		records.Where(own, func(o *records.Object) bool { return !StaysOut(o, revision.ID) }),
		records.Where(shared, func(o *records.Object) bool { return o.Is(records.NodeImage) && slices.Contains(images, o.Name) }),
	)
}

// StaysOut holds for the Secrets that never enter a cluster, even sealed.
func StaysOut(o *records.Object, clusterID string) bool {
	return o.Is(records.Secret) && (o.Name == names.Credentials(clusterID) || o.Name == names.JournalKey(clusterID))
}

// SecretField returns a value from one of the Secrets among some records, or nil.
func SecretField(objects []*records.Object, name, field string) []byte {
	for _, object := range records.Where(objects, func(o *records.Object) bool { return o.Is(records.Secret) && o.Name == name }) {
		if secret, err := records.As[corev1.Secret](object); err == nil {
			return secret.Data[field]
		}
	}
	return nil
}

// Digest tells sets of records apart, and says nothing else of them.
func (j Journal) Digest(objects []*records.Object) (string, error) {
	hash := hmac.New(sha256.New, j.subkey(digestField))
	err := json.NewEncoder(hash).Encode(objects)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Write stores the records, unless the journal has just those.
func (j Journal) Write(ctx context.Context, set records.Set) error {
	digest, err := j.Digest(set.Objects)
	if err != nil {
		return err
	}
	var stored corev1.ConfigMap
	if err := j.Cluster.Get(ctx, journalKey, &stored); client.IgnoreNotFound(err) != nil || stored.Data[digestField] == digest {
		return err
	}
	var plain bytes.Buffer
	if err := set.Encode(&plain); err != nil {
		return err
	} else if plain.Len() > maxSealed {
		return ErrTooLarge
	}
	return put(ctx, j.Cluster, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: journalKey.Namespace, Name: journalKey.Name},
		Data:       map[string]string{digestField: digest},
		BinaryData: map[string][]byte{sealedField: j.cipher().Seal(nil, nil, plain.Bytes(), nil)},
	})
}

// Since returns the records if they are later than some that the caller has, and otherwise nil.
func (j Journal) Since(ctx context.Context, had v1.Moment) (*records.Set, error) {
	set, err := j.read(ctx)
	if err != nil || set.Objects == nil {
		return nil, err
	}
	if set.Manager == had.Manager {
		if order, err := resourceversion.CompareResourceVersion(set.Version, had.Version); err == nil && order <= 0 {
			return nil, nil
		}
		return &set, nil
	}
	// If the caller's are of the cluster's manager, these are of one before it.
	if holder, err := Holder(ctx, j.Cluster); err != nil || holder == had.Manager {
		return nil, err
	}
	return &set, nil
}

func (j Journal) read(ctx context.Context) (records.Set, error) {
	var stored corev1.ConfigMap
	if err := j.Cluster.Get(ctx, journalKey, &stored); err != nil {
		return records.Set{}, client.IgnoreNotFound(err)
	}
	plain, err := j.cipher().Open(nil, nil, stored.BinaryData[sealedField], nil)
	if err != nil {
		return records.Set{}, errors.New("its journal is damaged, or was sealed with another key")
	}
	set, err := records.Decode(bytes.NewReader(plain), maxUnpacked)
	if err != nil {
		return records.Set{}, fmt.Errorf("its journal cannot be read: %w", err)
	}
	return set, nil
}

func (j Journal) cipher() cipher.AEAD {
	// Neither fails with a key of 32 bytes.
	block, _ := aes.NewCipher(j.subkey(sealedField))
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

func (j Journal) subkey(purpose string) []byte {
	hash := hmac.New(sha256.New, j.Key)
	hash.Write([]byte(purpose))
	return hash.Sum(nil)
}
