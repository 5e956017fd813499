package mirror

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	imagev1 "github.com/google/go-containerregistry/pkg/v1"
)

// ErrDamaged is content that is not what its digest says.
var ErrDamaged = errors.New("it does not have its digest")

// checked fails in the place of its last bytes, so that whoever reads it never has a whole blob that is wrong.
type checked struct {
	io.ReadCloser
	want imagev1.Descriptor
	hash hash.Hash
	left int64
}

func check(content io.ReadCloser, want imagev1.Descriptor) (io.ReadCloser, error) {
	hasher, err := imagev1.Hasher(want.Digest.Algorithm)
	if err != nil {
		return nil, errors.Join(err, content.Close())
	}
	return &checked{content, want, hasher, want.Size}, nil
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p[:min(int64(len(p)), c.left)])
	c.hash.Write(p[:n])
	switch c.left -= int64(n); {
	case c.left == 0 && hex.EncodeToString(c.hash.Sum(nil)) != c.want.Digest.Hex:
		return 0, fmt.Errorf("blob %s: %w", c.want.Digest, ErrDamaged)
	case c.left == 0:
		return n, io.EOF
	case errors.Is(err, io.EOF):
		return n, io.ErrUnexpectedEOF
	}
	return n, err
}

func openChecked(ctx context.Context, from Source, item Item, blob imagev1.Descriptor) (io.ReadCloser, error) {
	content, err := from.open(ctx, item, blob)
	if err != nil {
		return nil, err
	}
	return check(content, blob)
}

func copyBlob(ctx context.Context, to io.Writer, from Source, item Item, blob imagev1.Descriptor) error {
	content, err := openChecked(ctx, from, item, blob)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(to, content)
	return err
}
