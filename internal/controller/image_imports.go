package controller

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/event"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/image"
)

const (
	// importsAtOnce bounds what imports take of the manager's disk and network.
	importsAtOnce = 2
	// maxImportBackoff is long, since each try may download gigabytes.
	maxImportBackoff = time.Hour
)

// Importer imports an image where a crash or a runaway cannot harm the controllers.
type Importer interface {
	Import(ctx context.Context, job image.Job, progress func(line string)) (image.Result, error)
}

// importState is only in memory. After a restart the import starts again, and finds or clears away what the last one did.
type importState struct {
	uid     types.UID
	cancel  context.CancelFunc
	running bool
	step    string
	result  *image.Result
	failure error
	backoff time.Duration
	retryAt time.Time
}

// imports runs them beside the reconciles, which so never wait for one.
type imports struct {
	// lifetime is the manager's.
	lifetime context.Context
	importer Importer
	slots    chan struct{}
	// news names each NodeImage whose state has changed.
	news chan event.GenericEvent

	mutex  sync.Mutex
	byName map[string]*importState
}

func newImports(lifetime context.Context, importer Importer) *imports {
	return &imports{
		lifetime: lifetime, importer: importer,
		slots: make(chan struct{}, importsAtOnce), news: make(chan event.GenericEvent), byName: map[string]*importState{},
	}
}

// stateOf stops the import of an earlier NodeImage of the same name.
func (i *imports) stateOf(object *v1.NodeImage) importState {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if state := i.byName[object.Name]; state != nil && state.uid == object.UID {
		return *state
	} else if state != nil {
		state.cancel()
		delete(i.byName, object.Name)
	}
	return importState{}
}

// forget stops an import that is under way.
func (i *imports) forget(name string) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if state := i.byName[name]; state != nil {
		state.cancel()
		delete(i.byName, name)
	}
}

// start keeps the last failure until the new try gets further.
func (i *imports) start(object *v1.NodeImage, job image.Job) {
	ctx, cancel := context.WithCancel(i.lifetime)
	name, last := object.Name, i.stateOf(object)
	state := &importState{uid: object.UID, cancel: cancel, running: true, failure: last.failure, backoff: last.backoff}
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.byName[name] = state

	tell := func(change func()) {
		i.mutex.Lock()
		change()
		i.mutex.Unlock()
		select {
		case i.news <- event.GenericEvent{Object: &v1.NodeImage{ObjectMeta: metav1.ObjectMeta{Name: name}}}:
		case <-ctx.Done():
		}
	}
	go func() {
		defer cancel()
		select {
		case i.slots <- struct{}{}:
			defer func() { <-i.slots }()
		case <-ctx.Done():
			return
		}
		result, err := i.importer.Import(ctx, job, func(line string) { tell(func() { state.step, state.failure = line, nil }) })
		if ctx.Err() != nil {
			return
		}
		tell(func() {
			// A try that never got to the download has cost nothing.
			if state.step != "" {
				state.backoff = min(max(2*state.backoff, recheckEvery), maxImportBackoff)
			}
			if state.running, state.failure, state.retryAt = false, err, time.Now().Add(max(state.backoff, recheckEvery)); err == nil {
				state.result = &result
			}
		})
	}()
}
