// Package store keeps the objects of all simulated clusters in one file. A
// change is a transaction, so a crash leaves all of it or none, and nothing
// is held in memory, so an idle cluster costs next to nothing.
package store

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"go.etcd.io/bbolt"
)

// lockTimeout gives a predecessor that was just killed a moment to exit.
const lockTimeout = 10 * time.Second

var errDropped = errors.New("the simulated cluster has been deleted")

// File is the database.
type File struct{ db *bbolt.DB }

// Open opens the database, making it if need be.
func Open(path string) (*File, error) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType})
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return &File{db}, nil
}

// Close closes the database.
func (f *File) Close() error { return f.db.Close() }

// Stores returns every cluster's store.
func (f *File) Stores() ([]*Store, error) {
	var stores []*Store
	err := f.db.View(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(name []byte, _ *bbolt.Bucket) error {
			stores = append(stores, f.store(string(name)))
			return nil
		})
	})
	return stores, err
}

// Create makes a store that holds only a record.
func (f *File) Create(name string, record any) (*Store, error) {
	return f.store(name), f.db.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucket([]byte(name))
		if err != nil {
			return err
		}
		return (&Tx{bucket: bucket}).SetRecord(record)
	})
}

func (f *File) store(name string) *Store {
	return &Store{db: f.db, name: []byte(name), changed: make(chan struct{})}
}

// Store holds one cluster's objects, their recent history, and its owner's record.
type Store struct {
	db   *bbolt.DB
	name []byte

	mu      sync.Mutex
	changed chan struct{}
}

// View runs a transaction that only reads.
func (s *Store) View(read func(*Tx) error) error {
	return s.db.View(func(tx *bbolt.Tx) error {
		bucket := tx.Bucket(s.name)
		if bucket == nil {
			return errDropped
		}
		return read(&Tx{bucket: bucket})
	})
}

// Update runs a transaction, and keeps its writes unless it fails.
func (s *Store) Update(write func(*Tx) error) error {
	inner, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = inner.Rollback() }()
	tx := &Tx{bucket: inner.Bucket(s.name)}
	if tx.bucket == nil {
		return errDropped
	}
	// Even an empty commit would wait for the disk.
	if err := write(tx); err != nil || !tx.dirty {
		return err
	}
	if err := inner.Commit(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
	return nil
}

// Changed is closed by the next change.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// Drop deletes the store and all that it holds.
func (s *Store) Drop() error {
	return s.db.Update(func(tx *bbolt.Tx) error { return tx.DeleteBucket(s.name) })
}
