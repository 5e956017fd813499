package network

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"

	"github.com/slipway-k8s/slipway/internal/localinfra/statefile"
)

// Ledger records which cluster holds which subnet. There is one for the whole
// host, since management planes and site directories know nothing of each
// other, and routes say nothing of a cluster not yet restarted after a reboot.
//
// An entry is a symbolic link from the subnet's address to the holder: the
// cluster's directory, whose last element is its ID.
type Ledger struct {
	Dir      string
	LockFile string
	// Routes lists the ranges that the host uses for other things.
	Routes func() ([]netip.Prefix, error)
}

// HostLedger returns the ledger of this host.
func HostLedger() Ledger {
	return Ledger{Dir: "/var/lib/slipway-subnets", LockFile: "/run/slipway-subnets.lock", Routes: ForeignRoutes}
}

type entry struct {
	subnet Subnet
	holder string
}

// Claim returns holder's subnet. If it has none, it gets want or, when want is
// zero, the first free subnet of pool.
func (l Ledger) Claim(ctx context.Context, holder string, pool netip.Prefix, want Subnet) (Subnet, error) {
	unlock, err := l.lock(ctx)
	if err != nil {
		return Subnet{}, err
	}
	defer unlock()

	entries, err := l.entries()
	if err != nil {
		return Subnet{}, err
	}
	var taken []netip.Prefix
	for _, e := range entries {
		switch {
		case e.holder == holder:
			return e.subnet, nil
		case abandoned(e):
			if err := os.Remove(l.path(e.subnet)); err != nil {
				return Subnet{}, err
			}
		case filepath.Base(e.holder) == filepath.Base(holder):
			return Subnet{}, fmt.Errorf("the cluster in %s has the same ID", e.holder)
		case e.subnet == want:
			return Subnet{}, fmt.Errorf("subnet %s belongs to the cluster in %s", want, e.holder)
		default:
			taken = append(taken, e.subnet.Prefix)
		}
	}

	routes, err := l.Routes()
	if err != nil {
		return Subnet{}, err
	}
	if want.IsValid() {
		pool = want.Prefix
	}
	subnet, found := FirstFree(pool, append(taken, routes...))
	if !found {
		return Subnet{}, fmt.Errorf("other clusters and the host's routes leave no free /24 in %s", pool)
	}
	if err := os.MkdirAll(l.Dir, 0o755); err != nil {
		return Subnet{}, err
	}
	if err := os.Symlink(holder, l.path(subnet)); err != nil {
		return Subnet{}, err
	}
	return subnet, statefile.SyncDir(l.Dir)
}

// Release frees holder's subnet, if it has one.
func (l Ledger) Release(ctx context.Context, holder string) error {
	unlock, err := l.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	entries, err := l.entries()
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.holder == holder {
			if err := os.Remove(l.path(e.subnet)); err != nil {
				return err
			}
		}
	}
	_ = os.Remove(l.Dir) // succeeds for the host's last cluster
	return nil
}

// HasNamesake reports whether a cluster in another directory has holder's ID,
// and so owns whatever on the host is named after it.
func (l Ledger) HasNamesake(holder string) (bool, error) {
	entries, err := l.entries()
	return slices.ContainsFunc(entries, func(e entry) bool {
		return e.holder != holder && filepath.Base(e.holder) == filepath.Base(holder)
	}), err
}

// abandoned reports whether the holder is gone without a trace. One whose
// directory was removed under its running machines keeps its subnet.
func abandoned(e entry) bool {
	_, dirErr := os.Stat(e.holder)
	_, hubErr := os.Stat(Hub{ID: filepath.Base(e.holder)}.Namespace())
	return errors.Is(dirErr, fs.ErrNotExist) && errors.Is(hubErr, fs.ErrNotExist)
}

func (l Ledger) path(s Subnet) string { return filepath.Join(l.Dir, s.Addr().String()) }

func (l Ledger) entries() ([]entry, error) {
	files, err := os.ReadDir(l.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the subnet ledger: %w", err)
	}
	var entries []entry
	for _, file := range files {
		address, nameErr := netip.ParseAddr(file.Name())
		holder, linkErr := os.Readlink(filepath.Join(l.Dir, file.Name()))
		if nameErr == nil && linkErr == nil {
			entries = append(entries, entry{SubnetOf(address), holder})
		}
	}
	return entries, nil
}

func (l Ledger) lock(ctx context.Context) (unlock func(), err error) {
	if err := touch(l.LockFile); err != nil {
		return nil, err
	}
	return statefile.Lock(ctx, l.LockFile)
}

func touch(path string) error {
	f, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}
