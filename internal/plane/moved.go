package plane

import "os"

// BackupKey is the file in pki that opens the backups in the plane's own folder.
const BackupKey = "backup.key"

// Backups holds those that the plane makes before an upgrade, if it has no schedule.
func (h Home) Backups() string { return h.path("backups") }

// MovedTo is the kubeconfig of the cluster that the manager has moved into. That it exists is what says so.
func (h Home) MovedTo() string { return h.path("manager.kubeconfig") }

// MovedFrom is that same file from when the manager is back, until the cluster has let go of its records.
func (h Home) MovedFrom() string { return h.path("former-manager.kubeconfig") }

// HasMoved reports whether the manager runs in a cluster, and the plane only serves the local site.
func (h Home) HasMoved() bool { return exists(h.MovedTo()) }

// IsMovingBack reports whether a move back has yet to tidy up.
func (h Home) IsMovingBack() bool { return exists(h.MovedFrom()) }

// MoveTo records where the manager is.
func (h Home) MoveTo(kubeconfig []byte) error { return writeFile(h.MovedTo(), kubeconfig) }

// MoveBack records that the manager is the plane again.
func (h Home) MoveBack() error { return os.Rename(h.MovedTo(), h.MovedFrom()) }
