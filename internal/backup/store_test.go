package backup_test

import (
	"encoding/pem"
	"errors"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/backup"
	"github.com/slipway-k8s/slipway/internal/records"
	"github.com/slipway-k8s/slipway/test/harness"
)

func loginWith(secret string) map[string][]byte {
	return backup.LoginFrom(func(name string) string {
		return map[string]string{"AWS_ACCESS_KEY_ID": harness.S3AccessKey, "AWS_SECRET_ACCESS_KEY": secret}[name]
	})
}

// startMinIO runs the real server with the bucket "backups", behind TLS from a private authority.
func startMinIO(t *testing.T) backup.S3 {
	t.Helper()
	front := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: harness.StartMinIO(t, "127.0.0.1")}))
	t.Cleanup(front.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})
	return backup.S3{S3Server: v1.S3Server{URL: front.URL, CABundle: string(authority)}, Login: loginWith(harness.S3SecretKey)}
}

func TestAFolder(t *testing.T) { checkStore(t, filepath.Join(t.TempDir(), "new folder"), backup.S3{}) }

func TestABucket(t *testing.T) {
	s3 := startMinIO(t)
	for _, location := range []string{"s3://backups/new folder/", "s3://backups/new", "s3://backups"} {
		checkStore(t, location, s3)
	}
	untrusted, locked := s3, s3
	untrusted.CABundle, locked.Login = "", loginWith("another")
	for says, s3 := range map[string]backup.S3{"--s3-ca-file": untrusted, "SignatureDoesNotMatch": locked} {
		store, _, err := backup.Open("s3://backups", s3)
		require.NoError(t, err)
		assert.ErrorContains(t, store.Put(t.Context(), "x.age", nil), says)
	}
}

func checkStore(t *testing.T, location string, s3 backup.S3) {
	t.Helper()
	store, _, err := backup.Open(location, s3)
	require.NoError(t, err)
	day := func(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }
	put := func(n int, manager, schedule string) string {
		name := backup.NameOf(records.Header{Time: day(n), Moment: v1.Moment{Manager: manager}}, schedule)
		require.NoError(t, store.Put(t.Context(), name, []byte(name)))
		return name
	}
	put(1, "aaaaaaaa-1", "daily")
	put(5, "bbbbbbbb-1", "daily")
	kept := []string{put(2, "aaaaaaaa-1", "daily"), put(3, "bbbbbbbb-1", ""), put(4, "bbbbbbbb-1", "daily-2"), put(8, "bbbbbbbb-1", "daily"), put(9, "bbbbbbbb-1", "daily")}
	require.NoError(t, store.Put(t.Context(), "notes.age", nil))
	require.ErrorContains(t, store.Put(t.Context(), kept[0], nil), "it exists")

	require.NoError(t, backup.Prune(t.Context(), store, "daily", day(7)))
	entries, err := backup.List(t.Context(), store)
	require.NoError(t, err)
	require.Len(t, entries, len(kept))
	for i, entry := range entries {
		again, name, err := backup.Open(entry.Location, s3)
		require.NoError(t, err)
		file, err := again.Get(t.Context(), name)
		require.NoError(t, err)
		content, err := io.ReadAll(file)
		require.NoError(t, errors.Join(err, file.Close()))
		assert.Equal(t, kept[i], string(content))
	}
}

func TestAScheduleWithAMistakeIsRefused(t *testing.T) {
	key, err := backup.WriteKey(filepath.Join(t.TempDir(), "key"))
	require.NoError(t, err)
	type edit func(*v1.BackupScheduleSpec, *backup.S3)
	for says, spoil := range map[string]edit{
		"not a minute or more":  func(s *v1.BackupScheduleSpec, _ *backup.S3) { s.Every = "1d" },
		"at least the interval": func(s *v1.BackupScheduleSpec, _ *backup.S3) { s.KeepFor = "5m" },
		"1 to 20 recipients":    func(s *v1.BackupScheduleSpec, _ *backup.S3) { s.Recipients = nil },
		"give a folder, not":    func(s *v1.BackupScheduleSpec, _ *backup.S3) { s.To += "/one.age" },
		"no place for backups":  func(s *v1.BackupScheduleSpec, _ *backup.S3) { s.To = "https://127.0.0.1/backups" },
		"no bucket's name":      func(s *v1.BackupScheduleSpec, _ *backup.S3) { s.To = "s3://" },
		"address is missing":    func(_ *v1.BackupScheduleSpec, s3 *backup.S3) { s3.URL = "" },
		"no login":              func(_ *v1.BackupScheduleSpec, s3 *backup.S3) { s3.Login = nil },
		"is no certificate":     func(_ *v1.BackupScheduleSpec, s3 *backup.S3) { s3.CABundle = "text" },
	} {
		spec := v1.BackupScheduleSpec{To: "s3://backups", Every: "1h", KeepFor: "24h", Recipients: []string{key}}
		s3 := backup.S3{S3Server: v1.S3Server{URL: "https://127.0.0.1:1"}, Login: loginWith(harness.S3SecretKey)}
		spoil(&spec, &s3)
		_, _, _, err := backup.OpenSchedule(spec, s3)
		assert.ErrorContains(t, err, says)
	}
}
