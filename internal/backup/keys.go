package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"filippo.io/age"

	"github.com/slipway-k8s/slipway/internal/atomicfile"
)

const maxRecipients = 20

// WriteKey makes a key file in age's own form, and returns its public key.
func WriteKey(path string) (recipient string, _ error) {
	if _, err := os.Lstat(path); err == nil {
		return "", refuse("%q exists, and backups may depend on it; choose another name", path)
	}
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return "", err
	}
	content := fmt.Appendf(nil, "# public key: %s\n%s\n", identity.Recipient(), identity)
	return identity.Recipient().String(), atomicfile.Write(path, content, 0o600)
}

// OwnKey returns the public keys of a key file, which it makes if there is none.
func OwnKey(path string) (recipients []age.Recipient, _ error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = WriteKey(path); err == nil {
			content, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, err
	}
	identities, err := ParseIdentities(content)
	for _, identity := range identities {
		if key, ok := identity.(*age.X25519Identity); ok {
			recipients = append(recipients, key.Recipient())
		}
	}
	return recipients, err
}

// ParseRecipients reads public keys. No error repeats one, since it may be a private key by mistake.
func ParseRecipients(keys []string) (recipients []age.Recipient, _ error) {
	const cure = `give a public key that starts with age1, as "slipway backup keygen" prints it`
	if len(keys) == 0 || len(keys) > maxRecipients {
		return nil, refuse("a backup needs 1 to %d recipients; %s", maxRecipients, cure)
	}
	for i, key := range keys {
		parsed, err := age.ParseRecipients(strings.NewReader(strings.TrimSpace(key)))
		if err != nil || len(parsed) != 1 {
			return nil, refuse("recipient %d is not one age public key; %s", i+1, cure)
		}
		recipients = append(recipients, parsed...)
	}
	if _, err := age.Encrypt(io.Discard, recipients...); err != nil {
		return nil, refuse("the recipients do not go together: %v", err)
	}
	return recipients, nil
}

// ParseIdentities reads a key file, also one that an editor or a paste has left its marks on.
func ParseIdentities(file []byte) ([]age.Identity, error) {
	var trimmed bytes.Buffer
	for line := range strings.Lines(strings.TrimPrefix(string(file), "\ufeff")) {
		trimmed.WriteString(strings.TrimSpace(line) + "\n")
	}
	identities, err := age.ParseIdentities(&trimmed)
	if err != nil {
		return nil, refuse(`the key file holds no age private key; give the one that "slipway backup keygen" or age-keygen wrote`)
	}
	return identities, nil
}
