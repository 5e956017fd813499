package merge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-k8s/slipway/internal/atomicfile"
)

const (
	maxFileSize  = 16 << 20
	lockPatience = 3 * time.Second
)

// load returns nil data for a file that does not exist.
func load(path string) ([]byte, *clientcmdapi.Config, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, clientcmdapi.NewConfig(), nil
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular() || info.Size() > maxFileSize:
		return nil, nil, fmt.Errorf("%s is not a plain file of at most %d MiB; set $KUBECONFIG to one", path, maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	config, err := clientcmd.Load(data)
	if err != nil {
		// The parser's message could quote a key.
		return nil, nil, fmt.Errorf(`%s is not a kubeconfig; "kubectl config view" says why`, path)
	}
	return data, config, nil
}

// lock takes the lock that kubectl takes.
func lock(path string) (unlock func(), err error) {
	name := path + ".lock"
	err = wait.PollUntilContextTimeout(context.Background(), 10*time.Millisecond, lockPatience, true, func(context.Context) (bool, error) {
		file, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		return true, file.Close()
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("another program is writing %s; if none is, delete %s", path, name)
	}
	return func() { _ = os.Remove(name) }, err
}

// replace writes a file in one step, for its owner alone.
func replace(path string, data []byte) error {
	return atomicfile.Replace(path, 0o600, func(file *os.File) error {
		_, err := file.Write(data)
		return errors.Join(err, keepOwner(file, path))
	})
}
