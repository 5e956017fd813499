// Package backup keeps a manager's records in encrypted archives, and puts them into another manager.
package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"filippo.io/age"

	"github.com/slipway-k8s/slipway/internal/records"
)

// maxUnpacked is room for over ten thousand clusters.
const maxUnpacked = 2 << 30

// RefusalError is bad input or a failed check. Nothing was written.
type RefusalError struct{ message string }

func (e RefusalError) Error() string { return e.message }

func refuse(format string, args ...any) error { return RefusalError{fmt.Sprintf(format, args...)} }

// Seal encrypts records.
func Seal(set records.Set, recipients []age.Recipient) ([]byte, error) {
	var archive bytes.Buffer
	sealed, err := age.Encrypt(&archive, recipients...)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(set.Encode(sealed), sealed.Close()); err != nil {
		return nil, err
	}
	return archive.Bytes(), nil
}

// Unseal returns records only once the whole archive has proved sound.
func Unseal(archive io.Reader, identities []age.Identity) (records.Set, error) {
	var set records.Set
	plain, err := age.Decrypt(archive, identities...)
	if err == nil {
		set, err = records.Decode(plain, maxUnpacked)
	}
	switch {
	case errors.As(err, new(*age.NoIdentityMatchError)):
		return set, refuse("the backup was not made for this key; give the private key of one of its recipients")
	case errors.Is(err, records.ErrNewerFormat):
		return set, refuse("the backup cannot be read: %v; restore it with that version or a later one", err)
	case err != nil:
		// The error may quote any bytes of the file.
		return set, refuse("the backup is damaged, or is not one (%.120q); fetch it again, or use an earlier one", err.Error())
	}
	return set, nil
}
