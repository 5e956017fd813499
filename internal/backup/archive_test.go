package backup

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/records"
)

func newKey(t *testing.T) ([]age.Recipient, []age.Identity) {
	t.Helper()
	key, err := age.GenerateX25519Identity()
	require.NoError(t, err)
	return []age.Recipient{key.Recipient()}, []age.Identity{key}
}

func objectOf(t *testing.T, text string) *records.Object {
	t.Helper()
	object := &records.Object{}
	require.NoError(t, json.Unmarshal([]byte(text), object))
	return object
}

// sample spans several of age's chunks, so that damage can lie beyond a sound beginning.
func sample(t *testing.T) records.Set {
	t.Helper()
	set, random := records.Set{Header: records.Header{Moment: v1.Moment{Manager: "0123456789", Version: "7"}, Time: time.Unix(1e9, 0).UTC()}}, rand.NewChaCha8([32]byte{})
	for i := range 150 {
		noise := make([]byte, 1000)
		_, _ = random.Read(noise)
		set.Objects = append(set.Objects, objectOf(t, fmt.Sprintf(`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s%d"},"data":{"key":"%x"}}`, i, noise)))
	}
	return set
}

func TestAnArchiveOpensWithAnyOfItsKeysAndNoOther(t *testing.T) {
	first, firstKey := newKey(t)
	second, secondKey := newKey(t)
	_, otherKey := newKey(t)
	set := sample(t)
	archive, err := Seal(set, append(first, second...))
	require.NoError(t, err)
	for _, key := range [][]age.Identity{firstKey, secondKey} {
		opened, err := Unseal(bytes.NewReader(archive), key)
		require.NoError(t, err)
		assert.Equal(t, set.Objects, opened.Objects)
		assert.Equal(t, set.Moment, opened.Moment)
	}
	_, err = Unseal(bytes.NewReader(archive), otherKey)
	assert.ErrorContains(t, err, "not made for this key")
}

func TestAnyDamageIsRefused(t *testing.T) {
	recipients, key := newKey(t)
	whole, err := Seal(sample(t), recipients)
	require.NoError(t, err)
	require.Greater(t, len(whole), 2*64<<10)
	random := rand.New(rand.NewPCG(1, 1))
	damaged := [][]byte{nil, whole[:len(whole)-1], append(bytes.Clone(whole), 0)}
	for range 40 {
		flipped := bytes.Clone(whole)
		flipped[random.IntN(len(whole))] ^= 1 << random.IntN(8)
		damaged = append(damaged, flipped, whole[:random.IntN(len(whole))])
	}
	for i, archive := range damaged {
		set, err := Unseal(bytes.NewReader(archive), key)
		require.ErrorAs(t, err, new(RefusalError), "case %d", i)
		assert.Empty(t, set.Objects)
	}
}

func TestWhatIsSealedWellButIsNoBackupIsRefused(t *testing.T) {
	recipients, key := newKey(t)
	for content, says := range map[string]string{
		`{"format":2}`:              "a newer Slipway wrote it",
		`{"format":1,"count":1}`:    "should have 1",
		`{}`:                        "damaged",
		`{"format":1,"count":1} {}`: "no kind or name",
		`text`:                      "damaged",
	} {
		var archive bytes.Buffer
		sealed, err := age.Encrypt(&archive, recipients...)
		require.NoError(t, err)
		packed := gzip.NewWriter(sealed)
		_, err = packed.Write([]byte(content))
		require.NoError(t, errors.Join(err, packed.Close(), sealed.Close()))
		_, err = Unseal(&archive, key)
		assert.ErrorContains(t, err, says, content)
	}
}

func TestKeys(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	public, err := WriteKey(path)
	require.NoError(t, err)
	file, err := os.ReadFile(path)
	require.NoError(t, err)

	_, err = WriteKey(path)
	require.ErrorContains(t, err, "exists")
	own, err := OwnKey(path)
	require.NoError(t, err)
	assert.Equal(t, public, fmt.Sprint(own[0]))

	_, err = ParseIdentities([]byte("\ufeff" + strings.ReplaceAll(string(file), "\n", " \r\n")))
	require.NoError(t, err)
	private := strings.Fields(string(file))[4]
	_, err = ParseRecipients([]string{public, private})
	require.ErrorContains(t, err, "recipient 2")
	assert.NotContains(t, err.Error(), private)
}
