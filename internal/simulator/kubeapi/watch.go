package kubeapi

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/slipway-k8s/slipway/internal/simulator/store"
)

const maxWatchSeconds = 3600

func (c call) watch() error {
	q, err := c.query()
	if err != nil {
		return err
	}
	initial, revision, err := c.watchStart(q)
	if err != nil {
		return err
	}
	seconds := ptr.Deref(q.TimeoutSeconds, 0)
	if seconds <= 0 || seconds > maxWatchSeconds {
		seconds = maxWatchSeconds
	}
	ctx, cancel := context.WithTimeout(c.request.Context(), time.Duration(seconds)*time.Second)
	defer cancel()

	c.writer.Header().Set("Content-Type", runtime.ContentTypeJSON)
	for _, object := range initial {
		c.send(watch.Added, c.present(object))
	}
	if ptr.Deref(q.SendInitialEvents, false) {
		bookmark := c.kind.New()
		bookmark.SetResourceVersion(strconv.FormatUint(revision, 10))
		bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		c.send(watch.Bookmark, c.present(bookmark))
	}
	if err := c.follow(ctx, q, revision); err != nil {
		c.send(watch.Error, statusOf(err))
	}
	return nil
}

// watchStart returns the objects that a watch begins with, and the revision after which it goes on.
func (c call) watchStart(q query) ([]store.Object, uint64, error) {
	fromNow := q.ResourceVersion == "" || q.ResourceVersion == "0"
	switch {
	case ptr.Deref(q.SendInitialEvents, fromNow):
		return c.snapshot(q)
	case fromNow:
		_, revision, err := c.snapshot(q)
		return nil, revision, err
	}
	revision, err := strconv.ParseUint(q.ResourceVersion, 10, 64)
	if err != nil {
		return nil, 0, apierrors.NewBadRequest("resourceVersion is not a number")
	}
	return nil, revision, nil
}

func (c call) follow(ctx context.Context, q query, revision uint64) error {
	for {
		changed := c.Store.Changed()
		var changes []store.Change
		err := c.Store.View(func(tx *store.Tx) (err error) {
			changes, err = tx.Since(c.kind, revision)
			revision = tx.Revision()
			return err
		})
		if err != nil {
			return err
		}
		for _, change := range changes {
			switch was, is := q.matches(change.Before), q.matches(change.After); {
			case was && is:
				c.send(watch.Modified, c.present(change.After))
			case is:
				c.send(watch.Added, c.present(change.After))
			case was:
				c.send(watch.Deleted, c.present(change.Before))
			}
		}
		_ = http.NewResponseController(c.writer).Flush()
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		}
	}
}

// send ignores failure: a client that has gone also ends the request's context.
func (c call) send(event watch.EventType, object runtime.Object) {
	_ = json.NewEncoder(c.writer).Encode(metav1.WatchEvent{Type: string(event), Object: runtime.RawExtension{Object: object}})
}
