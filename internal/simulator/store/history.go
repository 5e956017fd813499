package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// HistoryLength is how many changes a watcher may fall behind.
const HistoryLength = 200

// Change is one write. Before is nil for a creation, and After for a removal.
// Both bear the change's resource version.
type Change struct{ Before, After Object }

type entry struct {
	Resource string          `json:"resource"`
	Before   json.RawMessage `json:"before,omitempty"`
	After    json.RawMessage `json:"after,omitempty"`
}

// Since returns the changes to a kind after a revision, or Kubernetes' Expired
// error if they are not all known.
func (tx *Tx) Since(kind Kind, revision uint64) ([]Change, error) {
	if revision > tx.Revision() || tx.Revision()-revision > HistoryLength {
		return nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", revision, tx.Revision()))
	}
	var changes []Change
	for revision < tx.Revision() {
		revision++
		var e entry
		if err := json.Unmarshal(tx.bucket.Get(historyKey(revision)), &e); err != nil {
			return nil, err
		}
		if e.Resource != kind.Resource {
			continue
		}
		before, err := decodeAt(kind, e.Before, revision)
		if err != nil {
			return nil, err
		}
		after, err := decodeAt(kind, e.After, revision)
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{Before: before, After: after})
	}
	return changes, nil
}

func decodeAt(kind Kind, data []byte, revision uint64) (Object, error) {
	if data == nil {
		return nil, nil
	}
	object, err := decode(kind, data)
	object.SetResourceVersion(strconv.FormatUint(revision, 10))
	return object, err
}

func (tx *Tx) remember(e entry) error {
	tx.dirty = true
	revision, err := tx.bucket.NextSequence()
	if err != nil {
		return err
	}
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if revision > HistoryLength {
		if err := tx.bucket.Delete(historyKey(revision - HistoryLength)); err != nil {
			return err
		}
	}
	return tx.bucket.Put(historyKey(revision), data)
}

func historyKey(revision uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte("history/"), revision)
}
