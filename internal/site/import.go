package site

import (
	"context"
	"fmt"
	"io"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// ImageImporter is a Provider whose sites take prebuilt images.
type ImageImporter interface {
	// OpenImages logs in to a valid, defaulted site, and changes nothing.
	OpenImages(ctx context.Context, login Login, site *v1.SiteSpec) (ImageStore, error)
}

// ImageStore is where a site keeps images. An import works under its StagingName, and takes
// its ref in the last step, so that what has the ref is whole. Errors are Problems.
type ImageStore interface {
	// List returns what holds a ref, be it imported or not.
	List(ctx context.Context) ([]StoredImage, error)
	// Check reports what an import would lack, such as privileges. It only reads.
	Check(ctx context.Context, r finding.Report)
	// Takes says why the site cannot take a format, or an image for an architecture.
	Takes(format Format, arch string) error
	// Put imports an image wherever the site lacks it. After a failure the caller clears up.
	Put(ctx context.Context, upload Upload) error
	// Clear removes what unfinished imports of a file have left: only what has both its StagingName and its Origin.
	Clear(ctx context.Context, sha256 string) error
	Close()
}

// Format is that of an uncompressed image.
type Format string

// The formats that can be imported.
const (
	Raw   Format = "raw"
	Qcow2 Format = "qcow2"
	OVA   Format = "ova"
)

// StoredImage is an image at a site.
type StoredImage struct {
	Ref, Location string
	// Origin is zero unless Slipway imported it.
	Origin Origin
	// Partial says that some place at the site lacks its copy.
	Partial bool
}

// Origin is what an import records on an image.
type Origin struct {
	// SHA256 is that of the file as it was given.
	SHA256            string
	Version, OS, Arch string
	// Verified says that the version was read from the kubelet inside, and not just declared.
	Verified bool
}

const originForm = "Imported by Slipway: sha256=%s version=%s os=%s arch=%s verified=%t"

func (o Origin) String() string {
	return fmt.Sprintf(originForm, o.SHA256, o.Version, o.OS, o.Arch, o.Verified)
}

// ParseOrigin finds a record among other notes, or returns the zero Origin.
func ParseOrigin(notes string) Origin {
	for line := range strings.Lines(notes) {
		var o Origin
		if _, err := fmt.Sscanf(line, originForm, &o.SHA256, &o.Version, &o.OS, &o.Arch, &o.Verified); err == nil {
			return o
		}
	}
	return Origin{}
}

const stagingPrefix = "slipway-unfinished-"

// StagingName is what an image is called until it is whole.
func StagingName(sha256 string) string { return stagingPrefix + sha256[:min(len(sha256), 16)] }

// IsStaging reports whether a name is that of an unfinished import.
func IsStaging(name string) bool { return strings.HasPrefix(name, stagingPrefix) }

// IsLeftover reports whether a thing with this name and these notes is an unfinished import of a file.
// Notes alone prove nothing, since clones inherit them.
func IsLeftover(name, notes, sha256 string) bool {
	return name == StagingName(sha256) && ParseOrigin(notes).SHA256 == sha256
}

// Upload is a checked, uncompressed image on its way to a site.
type Upload struct {
	Ref    string
	Origin Origin
	Format Format
	File   io.ReaderAt
	Size   int64
	// SHA256 is that of File.
	SHA256   string
	Progress Progress
}

// Reader reads the file once, telling of its progress.
func (u Upload) Reader(ctx context.Context, step string) io.Reader {
	return u.Progress.Reader(ctx, step, io.NewSectionReader(u.File, 0, u.Size), u.Size)
}

// Progress is told how many bytes of a step are done. The total is not positive where it is unknown.
// It is called often, and from any goroutine.
type Progress func(step string, done, total int64)

// Reader tells of what is read, and ends with the context.
func (p Progress) Reader(ctx context.Context, step string, from io.Reader, total int64) io.Reader {
	var done int64
	p(step, 0, total)
	return readerFunc(func(data []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := from.Read(data)
		done += int64(n)
		p(step, done, total)
		return n, err
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(data []byte) (int, error) { return f(data) }

// TakesDisks is ImageStore.Takes for a cloud that boots plain disks.
func TakesDisks(cloud string, format Format) error {
	if format == OVA {
		return Problem{What: "this is an OVA, which is made for vSphere, and " + cloud + " takes qcow2 and raw", Cure: "import the image that was built for " + cloud + " or QEMU"}
	}
	return nil
}
