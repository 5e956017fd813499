package image

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const answerTimeout = time.Minute

// settleChecksum reads a local file through. Its checksum is how the site knows whether it has it.
func (j *job) settleChecksum(ctx context.Context) error {
	if j.URL != "" {
		return nil
	}
	// Opening a pipe would wait for a writer.
	info, err := os.Stat(j.Path)
	if err != nil {
		return refuse(err.Error(), "give the path of an image, or an http or https URL")
	} else if !info.Mode().IsRegular() || info.Size() > maxSize {
		return refuse(fmt.Sprintf("%s is not a file of at most %s", j.Path, site.InGiB(maxSize)), "give the image's own file")
	}
	file, err := os.Open(j.Path)
	if err != nil {
		return refuse(err.Error(), "let this user read it")
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, j.progress.Reader(ctx, "verifying", file, info.Size())); err != nil {
		return err
	}
	return j.verify(hex.EncodeToString(hash.Sum(nil)))
}

func (j *job) verify(sum string) error {
	if j.SHA256 != "" && j.SHA256 != sum {
		return refuse(fmt.Sprintf("the file's SHA-256 is %s, not %s", sum, j.SHA256),
			"give the checksum that its maker published for the file as it is, compressed or not; if that is the one, the file is damaged or was replaced")
	}
	j.SHA256 = sum
	return nil
}

// obtain returns the uncompressed image, with its size and checksum. Nothing parses a file before it is verified.
func (j *job) obtain(ctx context.Context, space workspace) (*os.File, site.Upload, error) {
	path := j.Path
	if j.URL != "" {
		path = space.path(downloaded)
		if err := j.download(ctx, path); err != nil {
			return nil, site.Upload{}, err
		}
	}
	sum, err := unpack(ctx, path, space.path(unpacked), j.progress)
	if err != nil {
		return nil, site.Upload{}, err
	}
	if sum == "" {
		sum = j.SHA256
	} else {
		path = space.path(unpacked)
		_ = os.Remove(space.path(downloaded))
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, site.Upload{}, err
	}
	file, err := os.Open(path)
	return file, site.Upload{Size: info.Size(), SHA256: sum}, err
}

func (j *job) download(ctx context.Context, path string) error {
	shown := spec.ShowURL(j.URL)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, j.URL, nil)
	if err != nil {
		return refuse(shown+" is not a URL", "correct it")
	}
	j.progress("downloading", 0, 0)
	response, err := downloader(j.Authorities).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return site.Problem{What: "cannot download " + shown + ": " + site.Steady(failed.Err), Cure: "check the URL and HTTPS_PROXY; a private authority goes in the Site's caBundle"}
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return site.Problem{What: fmt.Sprintf("cannot download %s: the server answers %d %s", shown, response.StatusCode, http.StatusText(response.StatusCode)), Cure: "check the URL"}
	} else if response.ContentLength > maxSize {
		return errTooLarge()
	}
	sum, err := save(path, j.progress.Reader(ctx, "downloading", response.Body, response.ContentLength))
	if isReadError(err) {
		return site.Problem{What: "the download of " + shown + " broke off: " + site.Steady(err), Cure: "try again"}
	} else if err != nil {
		return err
	}
	return j.verify(sum)
}

// isReadError tells the failure of what save read from that of the file that it wrote.
func isReadError(err error) bool {
	return err != nil && !errors.As(err, new(*fs.PathError)) && !errors.As(err, new(Refusal))
}

func downloader(authorities string) *http.Client {
	roots := site.Roots([]byte(authorities))
	return &http.Client{Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}, TLSHandshakeTimeout: answerTimeout, ResponseHeaderTimeout: answerTimeout,
		// The checksum is of the file as published, also where a server labels a .gz as an encoding.
		DisableCompression: true, DisableKeepAlives: true,
	}}
}
