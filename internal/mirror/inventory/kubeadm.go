package inventory

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

const (
	kubernetesRegistry = "registry.k8s.io"
	maxKubeadm         = 256 << 20
	askTimeout         = time.Minute
)

var kubeadmsImage = regexp.MustCompile(`^` + regexp.QuoteMeta(kubernetesRegistry) + `(/[a-z0-9][a-z0-9._-]*)+:\w[\w.-]*$`)

// Kubeadms asks each patch's own kubeadm, since the tags of etcd, CoreDNS and pause are compiled into it.
type Kubeadms struct {
	// Paths are tried first. Any other is downloaded.
	Paths []string
	// ReleaseURL is laid out like dl.k8s.io/release.
	ReleaseURL string
	Client     *http.Client

	known map[string][]string
}

// Images returns those of a patch. It is not for concurrent use.
func (k *Kubeadms) Images(ctx context.Context, version string) ([]string, error) {
	if images, ok := k.known[version]; ok {
		return images, nil
	}
	program, err := k.given(ctx, version)
	if err == nil && program == "" {
		var dir string
		if dir, err = os.MkdirTemp("", "slipway-kubeadm-"); err == nil {
			defer func() { _ = os.RemoveAll(dir) }()
			program = filepath.Join(dir, "kubeadm")
			err = k.download(ctx, version, program)
		}
	}
	if err != nil {
		return nil, err
	}
	answer, err := ask(ctx, program, "config", "images", "list", "--kubernetes-version=v"+version)
	if err != nil {
		return nil, err
	}
	images, err := parseImages(answer)
	if k.known == nil {
		k.known = map[string][]string{}
	}
	if err == nil {
		k.known[version] = images
	}
	return images, err
}

func (k *Kubeadms) given(ctx context.Context, version string) (string, error) {
	for _, path := range k.Paths {
		path, err := filepath.Abs(path)
		if err != nil {
			return "", err
		}
		if has, err := ask(ctx, path, "version", "-o", "short"); err != nil || has == "v"+version {
			return path, err
		}
	}
	return "", nil
}

func ask(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	output, err := exec.CommandContext(ctx, program, args...).Output()
	if err != nil {
		return "", fmt.Errorf("running %s: %w", program, err)
	}
	return strings.TrimSpace(string(output)), nil
}

func parseImages(answer string) ([]string, error) {
	images := strings.Fields(answer)
	for _, image := range images {
		if !kubeadmsImage.MatchString(image) {
			return nil, fmt.Errorf("kubeadm's list has %.80q, which is not a tagged image of %s", image, kubernetesRegistry)
		}
	}
	if len(images) == 0 {
		return nil, errors.New("kubeadm's list is empty")
	}
	return images, nil
}

func (k *Kubeadms) download(ctx context.Context, version, path string) error {
	if runtime.GOOS != "linux" {
		return errors.New("kubeadm runs only on Linux")
	}
	address := fmt.Sprintf("%s/v%s/bin/linux/%s/kubeadm", strings.TrimSuffix(k.ReleaseURL, "/"), version, runtime.GOARCH)
	var sum strings.Builder
	if err := k.get(ctx, address+".sha256", &sum, 1<<10); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	hash := sha256.New()
	if err := errors.Join(k.get(ctx, address, io.MultiWriter(file, hash), maxKubeadm), file.Close()); err != nil {
		return err
	}
	if !strings.HasPrefix(strings.ToLower(sum.String()), hex.EncodeToString(hash.Sum(nil))) {
		return errors.New("the kubeadm that was downloaded does not have its checksum, and was not run")
	}
	return nil
}

func (k *Kubeadms) get(ctx context.Context, address string, to io.Writer, limit int64) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := k.Client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", request.URL.Redacted(), response.Status)
	}
	_, err = io.Copy(to, io.LimitReader(response.Body, limit))
	return err
}
