package plane

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	certutil "k8s.io/client-go/util/cert"

	"github.com/slipway-k8s/slipway/internal/plane/supervisor"
)

// PartCommand is the first argument with which the supervisor runs this same
// binary as one of the parts. The second is the part's name.
const PartCommand = "__part"

// The parts, in the order in which they depend on each other.
const (
	PartEtcd        = "etcd"
	PartAPIServer   = "apiserver"
	PartControllers = "controllers"
)

// PartFetch is not supervised. It fetches one release, and ends.
const PartFetch = "fetch"

// Paths on the webhook server at which the controllers report their health.
const (
	ReadyPath = "/readyz"
	AlivePath = "/livez"
)

func (h Home) parts(config Config) ([]supervisor.Part, error) {
	api, err := h.prober(APIAuthority, adminCertificate)
	if err != nil {
		return nil, err
	}
	internal, err := h.prober(InternalAuthority, InternalClientCertificate)
	if err != nil {
		return nil, err
	}
	part := func(name string, p prober, base, ready, alive string) supervisor.Part {
		return supervisor.Part{
			Name:    name,
			Command: func() *exec.Cmd { return h.self(PartCommand, name) },
			Ready:   p.get(base + ready),
			Alive:   p.get(base + alive),
			Log:     h.Log(name),
		}
	}
	return []supervisor.Part{
		part(PartEtcd, internal, URL(config.Etcd()), ReadyPath, AlivePath),
		part(PartAPIServer, api, config.Server(), ReadyPath, AlivePath+"?exclude=etcd"),
		part(PartControllers, internal, URL(config.Webhook()), ReadyPath, AlivePath),
	}, nil
}

// proxyVariables are kept from the parts under another name: a shell's proxy is
// for downloads, and knows no way to a cluster's API server.
var proxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}

const withheldPrefix = "SLIPWAY_DOWNLOAD_"

// self returns a command that runs this binary for this plane.
func (h Home) self(args ...string) *exec.Cmd {
	cmd := &exec.Cmd{Args: append([]string{os.Args[0]}, args...), Dir: "/"}
	if cmd.Path, cmd.Err = os.Executable(); runtime.GOOS == "linux" && isReplaced(cmd.Path) {
		// After an upgrade on disk, a restarted part must still match the others.
		cmd.Path, cmd.Err = runningBinary, nil
	}
	for _, variable := range os.Environ() {
		switch name, _, _ := strings.Cut(variable, "="); {
		// The API server and runc would take systemd's socket to be meant for them.
		case name == "NOTIFY_SOCKET":
		case slices.Contains(proxyVariables, strings.ToUpper(name)):
			cmd.Env = append(cmd.Env, withheldPrefix+variable)
		default:
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, HomeVariable+"="+string(h))
	return cmd
}

// downloadVariables are all that a fetch sees of the environment. Any other
// could fill a place in a manifest, as a shell's PROXMOX_TOKEN would.
var downloadVariables = append([]string{
	HomeVariable, "HOME", "PATH", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "GOPROXY",
	"GITHUB_TOKEN", "GITLAB_ACCESS_TOKEN", "DOCKER_CONFIG", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR",
}, proxyVariables...)

// FetchCommand returns a command that runs PartFetch.
func (h Home) FetchCommand() *exec.Cmd {
	cmd := h.self(PartCommand, PartFetch)
	all := cmd.Env
	cmd.Env = nil
	for _, variable := range all {
		variable = strings.TrimPrefix(variable, withheldPrefix)
		if name, _, _ := strings.Cut(variable, "="); slices.Contains(downloadVariables, strings.ToUpper(name)) {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	return cmd
}

const runningBinary = "/proc/self/exe"

func isReplaced(path string) bool {
	running, _ := os.Stat(runningBinary)
	onDisk, _ := os.Stat(path)
	return running != nil && !os.SameFile(running, onDisk)
}

type prober struct{ client *http.Client }

func (h Home) prober(authority, certificate string) (prober, error) {
	roots, err := certutil.NewPool(h.PKI(authority))
	if err != nil {
		return prober{}, err
	}
	pair, err := tls.LoadX509KeyPair(h.PKI(certificate), h.PKI(certificate))
	if err != nil {
		return prober{}, err
	}
	config := &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS13}
	return prober{&http.Client{Transport: &http.Transport{TLSClientConfig: config}}}, nil
}

func (p prober) get(url string) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
		if err != nil {
			return err
		}
		response, err := p.client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		// Reading to the end lets the connection be used again.
		_, _ = io.Copy(io.Discard, response.Body)
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answered %s", url, response.Status)
		}
		return nil
	}
}
