package backup

import (
	"time"

	"filippo.io/age"

	v1 "github.com/slipway-k8s/slipway/api/v1"
)

// Timing is a schedule's.
type Timing struct{ Every, KeepFor time.Duration }

// OpenSchedule checks a schedule's spec, and makes no request.
func OpenSchedule(spec v1.BackupScheduleSpec, s3 S3) (store Store, recipients []age.Recipient, timing Timing, err error) {
	if timing.Every, err = time.ParseDuration(spec.Every); err != nil || timing.Every < time.Minute {
		return nil, nil, timing, refuse("the interval %.20q is not a minute or more; give one such as 30m or 6h", spec.Every)
	}
	if timing.KeepFor, err = time.ParseDuration(spec.KeepFor); err != nil || timing.KeepFor < timing.Every {
		return nil, nil, timing, refuse("the time to keep backups for, %.20q, is not at least the interval; give one such as 720h", spec.KeepFor)
	}
	if recipients, err = ParseRecipients(spec.Recipients); err != nil {
		return nil, nil, timing, err
	}
	store, name, err := Open(spec.To, s3)
	if name != "" {
		err = refuse("a schedule makes many backups; give a folder, not a file that ends in %s", Extension)
	}
	return store, recipients, timing, err
}
