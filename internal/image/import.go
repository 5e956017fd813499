// Package image brings a prebuilt node image to a site: it fetches, verifies,
// unpacks and looks into the file, and leaves the upload to the site's package.
package image

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	// maxSilence ends an import in which nothing moves.
	maxSilence = 15 * time.Minute
	// clearTimeout bounds the clearing up after a failure.
	clearTimeout = 30 * time.Second
)

// Request says what to import.
type Request struct {
	// Path or URL is where the file is. A URL needs a SHA256.
	Path, URL, SHA256 string
	// Declared is what the image is said to be. Its version may be a minor, and what it leaves out is found inside.
	Declared v1.NodeImageSpec
	// Authorities are trusted for the download, beside the system's.
	Authorities string
	// WorkDir holds the download and the unpacked image until the import ends.
	WorkDir string
}

// Result is the image at the site.
type Result struct {
	Ref string
	site.Origin
	// Existed says that the site had it already.
	Existed bool
}

// Refusal is a Problem with the file or with what is declared of it. Nothing was uploaded, and trying again will not help.
type Refusal struct{ site.Problem }

func (r Refusal) Unwrap() error { return r.Problem }

func refuse(what, cure string) error { return Refusal{site.Problem{What: what, Cure: cure}} }

// ErrFindings says that the findings refuse the import.
var ErrFindings = errors.New("the site is not ready for an import")

// Open logs in to a site.
type Open func(context.Context) (site.ImageStore, error)

// Import puts an image at a site, unless it is there. What the site lacks for that, and any doubt, goes to the findings.
func Import(ctx context.Context, findings *finding.List, open Open, request Request, progress site.Progress) (Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := site.Problem{What: fmt.Sprintf("the import has not moved for %.0f minutes", maxSilence.Minutes()), Cure: "check the network and the site, and try again"}
	watchdog := time.AfterFunc(maxSilence, func() { cancel(stalled) })
	defer watchdog.Stop()

	j := &job{Request: request, open: open, findings: findings, progress: func(step string, done, total int64) {
		watchdog.Reset(maxSilence)
		progress(step, done, total)
	}}
	result, err := j.run(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, explainFullDisk(err, request.WorkDir)
}

// job is an import under way.
type job struct {
	Request
	open     Open
	store    site.ImageStore
	findings *finding.List
	progress site.Progress
}

func (j *job) report() finding.Report { return j.findings.About(v1.ObjectRef{}) }

func (j *job) run(ctx context.Context) (Result, error) {
	if err := j.settleChecksum(ctx); err != nil {
		return Result{}, err
	}
	space, err := claim(ctx, j.WorkDir, j.SHA256, j.progress)
	if err != nil {
		return Result{}, err
	}
	defer space.release()

	defer j.closeStore()
	if found, err := j.look(ctx); found.Existed || err != nil {
		return found, err
	}
	return j.transfer(ctx, space)
}

// look logs in anew, and finds either the image or that the site is ready for it.
func (j *job) look(ctx context.Context) (Result, error) {
	j.closeStore()
	store, err := j.open(ctx)
	if err != nil {
		return Result{}, err
	}
	j.store = store
	stored, err := store.List(ctx)
	if err != nil {
		return Result{}, err
	}
	// This is no Refusal, since its cure may be at the site.
	if i := slices.IndexFunc(stored, j.isInTheWay); i >= 0 {
		j.report().Error(fmt.Sprintf("the site has an image %s (%s) that was not imported from this file", finding.Quote(stored[i].Ref), stored[i].Location),
			"choose another ref, or remove that image")
		return Result{}, ErrFindings
	}
	if i := slices.IndexFunc(stored, j.isWanted); i >= 0 {
		origin := stored[i].Origin
		if err := agree(j.Declared, origin, "was imported with"); err != nil {
			return Result{}, err
		}
		if !stored[i].Partial {
			j.clear(ctx)
			return Result{Ref: stored[i].Ref, Origin: origin, Existed: true}, nil
		}
		j.Declared = v1.NodeImageSpec{Ref: stored[i].Ref, Version: origin.Version, OS: origin.OS, Arch: origin.Arch}
	}
	var lacks finding.List
	if store.Check(ctx, lacks.About(v1.ObjectRef{})); lacks.Refused() {
		*j.findings = append(*j.findings, lacks...)
		return Result{}, ErrFindings
	}
	return Result{}, nil
}

func (j *job) closeStore() {
	if j.store != nil {
		j.store.Close()
		j.store = nil
	}
}

func (j *job) transfer(ctx context.Context, space workspace) (Result, error) {
	file, upload, err := j.obtain(ctx, space)
	if err != nil {
		return Result{}, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	if upload.Format, err = detect(file, upload.Size); err != nil {
		return Result{}, err
	}
	if upload.Origin, err = j.identify(ctx, file.Name()); err != nil {
		return Result{}, err
	}
	if err := j.store.Takes(upload.Format, upload.Origin.Arch); err != nil {
		return Result{}, Refusal{site.ProblemOf(err)}
	}
	if j.Declared.Ref, err = refOf(j.Declared.Ref, upload.Origin); err != nil {
		return Result{}, err
	}
	// The ref may be new, and the download may have outlasted the login or another's import.
	if found, err := j.look(ctx); found.Existed || err != nil {
		return found, err
	}
	if err := j.store.Clear(ctx, j.SHA256); err != nil {
		return Result{}, err
	}
	upload.Ref, upload.File, upload.Progress = j.Declared.Ref, file, j.progress
	if err := j.store.Put(ctx, upload); err != nil {
		j.clear(ctx)
		return Result{}, err
	}
	return Result{Ref: upload.Ref, Origin: upload.Origin}, nil
}

func (j *job) isWanted(image site.StoredImage) bool {
	return image.Origin.SHA256 == j.SHA256 && !site.IsStaging(image.Ref) && (j.Declared.Ref == "" || j.Declared.Ref == image.Ref)
}

func (j *job) isInTheWay(image site.StoredImage) bool {
	return j.Declared.Ref != "" && image.Ref == j.Declared.Ref && image.Origin.SHA256 != j.SHA256
}

// clear also runs after an interruption.
func (j *job) clear(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), clearTimeout)
	defer cancel()
	if err := j.store.Clear(ctx, j.SHA256); err != nil {
		j.report().Warn(site.StagingName(j.SHA256)+" may be left at the site: "+site.ProblemOf(err).What, "the next import of this file removes it")
	}
}
