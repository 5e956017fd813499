// Package merge adds a context to the user's kubeconfig, and leaves all else in it as it was.
package merge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-k8s/slipway/internal/plane"
)

// ownerExtension marks the entries that Slipway wrote, with what they were issued for.
const ownerExtension = "slipway.dev/owner"

type ownerMark struct {
	ID string `json:"id"`
}

// Target is a place for a cluster, a user and a context of one name.
type Target struct {
	// Path is the file to write.
	Path string
	Name string

	owner ownerMark
	// hasCurrent says that one of the files has a current context, which is kept.
	hasCurrent bool
}

// Choose finds the place among the files that kubectl reads, and changes nothing.
// An entry of the name may be replaced only if it was merged for the same owner.
func Choose(paths []string, name, owner string) (Target, error) {
	target := Target{Name: name, owner: ownerMark{owner}}
	var holder, firstExisting, last string
	for _, path := range paths {
		if path == "" {
			continue
		}
		path, err := resolve(path)
		if err != nil {
			return target, err
		}
		data, config, err := load(path)
		if err != nil {
			return target, err
		}
		holds, err := target.heldIn(path, config)
		if err != nil {
			return target, err
		}
		target.hasCurrent = target.hasCurrent || config.CurrentContext != ""
		if belongsToPlane(path) {
			continue
		}
		if last = path; holds && holder == "" {
			holder = path
		}
		if data != nil && firstExisting == "" {
			firstExisting = path
		}
	}
	for _, target.Path = range []string{holder, firstExisting, last} {
		if target.Path != "" {
			return target, nil
		}
	}
	return target, errors.New("$KUBECONFIG names no file but a plane's own, which the plane rewrites; name another, or unset it")
}

// resolve follows links, so that a link stays one.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	if _, err := os.Readlink(path); err == nil {
		return "", fmt.Errorf("%s is a link to a file that does not exist; make that file, or remove the link", path)
	}
	return path, nil
}

func belongsToPlane(path string) bool {
	home := plane.Home(filepath.Dir(path))
	_, err := home.Config()
	return filepath.Clean(path) == home.Kubeconfig() && !errors.Is(err, fs.ErrNotExist)
}

// heldIn reports whether a file has the target's entries, and fails if they are somebody else's.
func (t Target) heldIn(path string, config *clientcmdapi.Config) (bool, error) {
	var marks []runtime.Object
	if cluster := config.Clusters[t.Name]; cluster != nil {
		marks = append(marks, cluster.Extensions[ownerExtension])
	}
	if user := config.AuthInfos[t.Name]; user != nil {
		marks = append(marks, user.Extensions[ownerExtension])
	}
	if context := config.Contexts[t.Name]; context != nil {
		marks = append(marks, context.Extensions[ownerExtension])
	}
	for _, mark := range marks {
		var owner ownerMark
		if raw, ok := mark.(*runtime.Unknown); !ok || json.Unmarshal(raw.Raw, &owner) != nil || owner != t.owner {
			return false, fmt.Errorf("%s has another entry named %q; choose a name with --name, or remove that entry", path, t.Name)
		}
	}
	return marks != nil, nil
}

// Write stores the current context of a kubeconfig under the target's name.
func (t Target) Write(issued *clientcmdapi.Config) error {
	if err := os.MkdirAll(filepath.Dir(t.Path), 0o700); err != nil {
		return err
	}
	unlock, err := lock(t.Path)
	if err != nil {
		return err
	}
	defer unlock()

	// The file may have changed while the credential was being issued.
	data, config, err := load(t.Path)
	if err != nil {
		return err
	}
	if _, err := t.heldIn(t.Path, config); err != nil {
		return err
	}
	entries, err := t.entries(issued, config.Contexts[t.Name])
	if err != nil {
		return err
	}
	if data, err = splice(data, entries, !t.hasCurrent && config.CurrentContext == ""); err != nil {
		return fmt.Errorf("%s: %w", t.Path, err)
	}
	return replace(t.Path, data)
}

func (t Target) entries(issued *clientcmdapi.Config, earlier *clientcmdapi.Context) ([]byte, error) {
	mark, err := json.Marshal(t.owner)
	if err != nil {
		return nil, err
	}
	marked := map[string]runtime.Object{ownerExtension: &runtime.Unknown{Raw: mark, ContentType: runtime.ContentTypeJSON}}
	context := *issued.Contexts[issued.CurrentContext]
	cluster, user := *issued.Clusters[context.Cluster], *issued.AuthInfos[context.AuthInfo]
	cluster.Extensions, user.Extensions, context.Extensions = marked, marked, marked
	context.Cluster, context.AuthInfo = t.Name, t.Name
	// Keep what "kubectl config set-context --namespace" chose.
	if earlier != nil && context.Namespace == "" {
		context.Namespace = earlier.Namespace
	}
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{t.Name: &cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{t.Name: &user},
		Contexts:       map[string]*clientcmdapi.Context{t.Name: &context},
		CurrentContext: t.Name,
	})
}
