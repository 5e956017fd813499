package nodeimage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

var (
	kubernetesBinaries = slices.Concat(nodeBinaries, []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"})
	folderBinaries     = slices.Concat(kubernetesBinaries, []string{"etcd", "coredns", "pause"})
)

const fillFolderCure = "fill the folder with `hack/node-binaries.sh VERSION DIR`, or leave out --from to use the official release"

// folderSource is a folder of binaries, from which container images are assembled.
type folderSource struct {
	dir     string
	version string
	stamps  []string
}

// openFolder checks that dir holds every binary, all of one wanted version.
func openFolder(ctx context.Context, dir string, want wanted) (*folderSource, []Problem) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		_, err = os.ReadDir(dir)
	}
	if err != nil {
		return nil, []Problem{{What: fmt.Sprintf("cannot read the folder of binaries: %v", err), Cure: fillFolderCure}}
	}
	f := &folderSource{dir: dir}
	if problems := f.findBinaries(); problems != nil {
		return nil, problems
	}
	if problems := f.readVersion(ctx); problems != nil {
		return nil, problems
	}
	if !want.matches(f.version) {
		return nil, []Problem{{
			What: fmt.Sprintf("%s holds Kubernetes %s, not %s", dir, f.version, want),
			Cure: fmt.Sprintf("ask for version %s, or use another folder", f.version),
		}}
	}
	return f, supportProblems(f.version)
}

func (f *folderSource) findBinaries() (problems []Problem) {
	var missing, unusable []string
	for _, name := range folderBinaries {
		info, err := os.Stat(f.path(name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, name)
		case err != nil || !info.Mode().IsRegular() || info.Mode().Perm()&0o111 == 0:
			unusable = append(unusable, name)
		default:
			f.stamps = append(f.stamps, changeStamp(info))
		}
	}
	if missing != nil {
		problems = append(problems, Problem{What: fmt.Sprintf("%s lacks %s", f.dir, strings.Join(missing, ", ")), Cure: fillFolderCure})
	}
	if unusable != nil {
		problems = append(problems, Problem{
			What: fmt.Sprintf("in %s, these are not executable files: %s", f.dir, strings.Join(unusable, ", ")),
			Cure: "run chmod +x on them, or replace them",
		})
	}
	return problems
}

// readVersion takes the kubelet's version, and holds the other binaries to it.
func (f *folderSource) readVersion(ctx context.Context) (problems []Problem) {
	versions := make([]string, len(kubernetesBinaries))
	errs := make([]error, len(kubernetesBinaries))
	var wg sync.WaitGroup
	for i, name := range kubernetesBinaries {
		wg.Go(func() { versions[i], errs[i] = binaryVersion(ctx, name, f.path(name)) })
	}
	wg.Wait()

	f.version = versions[slices.Index(kubernetesBinaries, "kubelet")]
	for i, name := range kubernetesBinaries {
		switch {
		case errs[i] != nil:
			problems = append(problems, Problem{What: errs[i].Error(), Cure: "replace it with a release build for this host's processor"})
		case f.version != "" && versions[i] != f.version:
			problems = append(problems, Problem{
				What: fmt.Sprintf("%s is version %s, but kubelet is %s", f.path(name), versions[i], f.version),
				Cure: "take all Kubernetes binaries from one release",
			})
		}
	}
	return problems
}

func (f *folderSource) path(name string) string {
	return filepath.Join(f.dir, name)
}

func (f *folderSource) key() string {
	return "folder-" + fingerprint(f.dir, f.stamps, baseLayerName(), assemblyRevision)
}

func (f *folderSource) fetch(ctx context.Context, b *builder) (release, error) {
	base, err := b.base(ctx)
	if err != nil {
		return release{}, err
	}
	b.progress("Assembling Kubernetes %s from %s", f.version, f.dir)
	r := release{Version: f.version, Binaries: map[string]v1.Hash{}, Containers: containerSet{}}
	for _, name := range nodeBinaries {
		blob, err := b.addBlob(v1.Hash{}, copyFrom(openFile(f.path(name))))
		if err != nil {
			return release{}, fmt.Errorf("copying %s: %w", name, err)
		}
		r.Binaries[name] = blob.Digest
	}
	names, err := b.requiredImages(ctx, r)
	if err != nil {
		return release{}, err
	}
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return release{}, err
		}
		if r.Containers[name], err = b.assembleComponent(base, f.path(component(name))); err != nil {
			return release{}, fmt.Errorf("assembling %s: %w", name, err)
		}
	}
	return r, nil
}
