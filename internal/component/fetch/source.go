package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/config"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/repository"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/mirror"
	"github.com/slipway-k8s/slipway/internal/stack"
)

// maxFileSize is several times the size of Cluster API's own manifest.
const maxFileSize = 32 << 20

// fileNames are those of clusterctl's contract.
var fileNames = map[stack.Type]string{
	stack.CoreType: "core-components.yaml", stack.Bootstrap: "bootstrap-components.yaml", stack.ControlPlane: "control-plane-components.yaml",
	stack.Infrastructure: "infrastructure-components.yaml", stack.IPAM: "ipam-components.yaml", stack.Addon: "addon-components.yaml",
}

// unlisted holds the releases of the Cluster API providers that clusterctl does not know.
var unlisted = map[string]string{"libvirt": "https://github.com/joshuagrisham/cluster-api-provider-libvirt/releases/latest/"}

// settings are clusterctl's, with a pin's variables on top.
type settings struct {
	config.Client
	// mirror, if set, is asked first.
	mirror *mirror.Registry
}

// loadSettings leaves the user's own clusterctl.yaml alone. It tends to hold a
// cloud's credentials, which a provider would then use for every cluster.
func loadSettings(ctx context.Context, folders Folders, variables map[string]string) (settings, error) {
	var options []config.Option
	if _, err := os.Stat(folders.Config); os.IsNotExist(err) {
		empty := config.NewMemoryReader()
		for _, token := range []string{config.GitHubTokenVariable, config.GitLabAccessTokenVariable} {
			if value := os.Getenv(strings.ToUpper(strings.ReplaceAll(token, "-", "_"))); value != "" {
				empty.Set(token, value)
			}
		}
		options = append(options, config.InjectReader(empty))
	}
	client, err := config.New(ctx, folders.Config, options...)
	if err != nil {
		return settings{}, fmt.Errorf("reading %s: %w", folders.Config, err)
	}
	for name, value := range map[string]string{
		"overridesFolder": folders.Overrides,
		// Flatcar needs the gate, which the built-in Cluster API has on too.
		"EXP_KUBEADM_BOOTSTRAP_FORMAT_IGNITION": "true",
		// That manifest insists on a login for all clusters, and each has its own.
		"VSPHERE_USERNAME": "", "VSPHERE_PASSWORD": "",
		// Without these, Kamaji's provider runs control planes only in the manager's own cluster.
		"CACPPK_EXTERNAL_CLUSTER_REFERENCE": "true", "CACPPK_EXTERNAL_CLUSTER_REFERENCE_CROSS_NAMESPACE": "true",
	} {
		if _, err := client.Variables().Get(name); err != nil {
			client.Variables().Set(name, value)
		}
	}
	for name, value := range variables {
		client.Variables().Set(name, value)
	}
	return settings{Client: client}, nil
}

func fileOf(provider stack.Provider) string {
	if provider.URL != "" {
		return path.Base(provider.URL)
	}
	return fileNames[provider.Type]
}

// repository returns the source of one of a component's providers: the pin's own, or the mirror if that has it, or its makers'.
func (s settings) repository(ctx context.Context, provider stack.Provider, request component.Request) (repository.Client, error) {
	if s.mirror == nil || request.Pin.Manifest != "" {
		return s.origin(ctx, provider, request)
	}
	source, version := config.NewProvider(provider.Name, s.mirror.String(), clusterctlv1.ProviderType(provider.Type)), request.Pin.Version
	files, err := s.mirror.Files(ctx, mirror.ReleaseItem(source.ManifestLabel(), version, ""))
	if errors.Is(err, mirror.ErrMissing) {
		return s.origin(ctx, provider, request)
	} else if err != nil {
		return nil, err
	}
	copies := repository.NewMemoryRepository().WithPaths("", fileOf(provider)).WithDefaultVersion(version)
	for _, file := range files {
		copies.WithFile(version, file.Name, file.Data)
	}
	return repository.New(ctx, source, s, repository.InjectRepository(copies))
}

func (s settings) origin(ctx context.Context, provider stack.Provider, request component.Request) (repository.Client, error) {
	kind, file, location := clusterctlv1.ProviderType(provider.Type), fileOf(provider), request.Pin.Manifest
	switch known, err := s.Providers().Get(provider.Name, kind); {
	case filepath.IsAbs(location):
		source := config.NewProvider(provider.Name, location, kind)
		return repository.New(ctx, source, s, repository.InjectRepository(findFolder(location, source.ManifestLabel(), request.Pin.Version, file)))
	case location != "" && len(stack.Providers(request.Name)) > 1:
		// The release's other manifests are beside the one that is named.
		location = location[:strings.LastIndex(location, "/")+1] + file
	case location != "":
	case err == nil:
		location = known.URL()
	case provider.URL != "":
		location = provider.URL
	case unlisted[provider.Name] != "":
		location = unlisted[provider.Name] + file
	default:
		return nil, fmt.Errorf("%w; or give the pin a manifest", err)
	}
	// To find the latest release, the library would list them all.
	if dir, name := path.Split(location); strings.HasSuffix(dir, "/latest/") {
		location = strings.TrimSuffix(dir, "latest/") + request.Pin.Version + "/" + name
	}
	return repository.New(ctx, config.NewProvider(provider.Name, location, kind), s)
}

// folder is a repository.Repository of one release, whose files are side by side as they were downloaded.
type folder struct{ dir, version, components string }

// findFolder also takes the top of a tree in clusterctl's layout, LABEL/VERSION/FILE.
func findFolder(dir, label, version, components string) folder {
	if _, err := os.Stat(filepath.Join(dir, label)); err == nil {
		dir = filepath.Join(dir, label, version)
	}
	return folder{dir, version, components}
}

func (f folder) DefaultVersion() string                        { return f.version }
func (f folder) RootPath() string                              { return "" }
func (f folder) ComponentsPath() string                        { return f.components }
func (f folder) GetVersions(context.Context) ([]string, error) { return []string{f.version}, nil }

func (f folder) GetFile(_ context.Context, _, name string) ([]byte, error) {
	name = filepath.Join(f.dir, name)
	if info, err := os.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return nil, fmt.Errorf("%s is not a file of at most %d MiB", name, maxFileSize>>20)
	}
	return os.ReadFile(name)
}
