package backup

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"filippo.io/age"

	"github.com/slipway-k8s/slipway/internal/records"
)

const (
	// Extension ends the name of every backup.
	Extension = ".age"

	timeLayout = "20060102T150405.000Z"
	shortID    = 8
)

var namePattern = regexp.MustCompile(`^slipway-(\d{8}T\d{6}\.\d{3}Z)-([0-9a-f]{8})(?:-([-.a-z0-9]+))?\.age$`)

// Store is a folder of backups, on disk or in a bucket.
type Store interface {
	// Put stores all of a new file, or nothing.
	Put(ctx context.Context, name string, content []byte) error
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	// Sizes lists the files.
	Sizes(ctx context.Context) (map[string]int64, error)
	Delete(ctx context.Context, name string) error
	// Locate returns a file's path or URL.
	Locate(name string) string
}

// Open finds the store of a path or an s3:// URL. If that names one backup, it returns the name too.
func Open(location string, s3 S3) (_ Store, name string, err error) {
	if location == "" || location == "-" || strings.Contains(location, "://") && !IsS3(location) {
		return nil, "", refuse("%q is no place for backups; give a folder, a file that ends in %s, or s3://BUCKET/FOLDER", location, Extension)
	}
	if strings.HasSuffix(location, Extension) {
		cut := strings.LastIndexAny(location, `/\`) + 1
		location, name = location[:cut], location[cut:]
	}
	if !IsS3(location) {
		return folder(location), name, nil
	}
	store, err := s3.open(location)
	return store, name, err
}

// Entry is a backup, as its name describes it.
type Entry struct {
	Name     string    `json:"name"`
	Location string    `json:"location"`
	Time     time.Time `json:"time"`
	// Manager is the start of the ID of the one that it is of.
	Manager string `json:"manager"`
	// Schedule is empty for one that was made on demand.
	Schedule string `json:"schedule,omitempty"`
	Size     int64  `json:"size"`
}

// NameOf names a backup by its time, its manager and its schedule, if any.
func NameOf(header records.Header, schedule string) string {
	name := fmt.Sprintf("slipway-%s-%.*s", header.Time.UTC().Format(timeLayout), shortID, header.Manager)
	if schedule != "" {
		name += "-" + schedule
	}
	return name + Extension
}

// Save seals records and stores them under a name.
func Save(ctx context.Context, store Store, name string, set records.Set, recipients []age.Recipient) error {
	archive, err := Seal(set, recipients)
	if err == nil {
		err = store.Put(ctx, name, archive)
	}
	if err != nil {
		return fmt.Errorf("storing %s: %w", store.Locate(name), err)
	}
	return nil
}

// List returns the backups that Slipway has named, oldest first.
func List(ctx context.Context, store Store) (entries []Entry, _ error) {
	sizes, err := store.Sizes(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", store.Locate(""), err)
	}
	for name, size := range sizes {
		if parts := namePattern.FindStringSubmatch(name); parts != nil {
			if made, err := time.Parse(timeLayout, parts[1]); err == nil {
				entries = append(entries, Entry{Name: name, Location: store.Locate(name), Time: made, Manager: parts[2], Schedule: parts[3], Size: size})
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// Prune deletes one schedule's backups from before a time. Each manager's newest
// stays, since it may be all that is left of that manager.
func Prune(ctx context.Context, store Store, schedule string, before time.Time) error {
	entries, err := List(ctx, store)
	hasNewer := map[string]bool{}
	for _, entry := range slices.Backward(entries) {
		if entry.Schedule != schedule {
			continue
		}
		if hasNewer[entry.Manager] && entry.Time.Before(before) {
			if err := store.Delete(ctx, entry.Name); err != nil {
				return fmt.Errorf("deleting %s: %w", entry.Location, err)
			}
		}
		hasNewer[entry.Manager] = true
	}
	return err
}
