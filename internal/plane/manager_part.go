package plane

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/slipway-k8s/slipway/internal/component"
	"github.com/slipway-k8s/slipway/internal/component/sandbox"
	"github.com/slipway-k8s/slipway/internal/plane/pki"
	"github.com/slipway-k8s/slipway/internal/plane/supervisor"
)

const (
	// managerAuthorityPair signs only the managers' webhooks, so that none can pass for etcd or for Slipway's.
	managerAuthorityPair = "manager-ca.pem"
	// certificateFolder is where controller-runtime looks, below the temporary folder.
	certificateFolder = "k8s-webhook-server/serving-certs"
)

// In a manager's arguments, OwnFolder stands for the folder that has these files.
const (
	OwnFolder         = "/$(SLIPWAY_OWN_FOLDER)"
	ManagerKubeconfig = "kubeconfig"
	ClusterKubeconfig = "cluster.kubeconfig"
)

// ManagerAuthority returns the authority of the managers' webhooks, which is made when it is first needed.
func (h Home) ManagerAuthority() (pki.Pair, error) {
	return pki.EnsureAuthority(h.PKI(managerAuthorityPair), "slipway-manager-ca", time.Now())
}

// ManagerAddress is where the plane reaches a manager's port.
func ManagerAddress(port uint16) netip.AddrPort { return netip.AddrPortFrom(loopback, port) }

// HelpCommand returns a command that has a manager print its flags, as confined as when it runs.
func (h Home) HelpCommand(manager *component.Manager) *exec.Cmd {
	cmd := h.self()
	cmd.Env = []string{}
	sandbox.Box{Root: h.Image(manager.Image), Open: h.trySandbox() != ""}.Enclose(cmd, manager.Command[0], "--help")
	return cmd
}

func (h Home) managerPart(config Config, manager component.Manager, confined bool) supervisor.Part {
	health := prober{&http.Client{Transport: &http.Transport{}}}
	probe := func(path string) func(context.Context) error {
		if manager.HealthPort == 0 {
			return func(context.Context) error { return nil }
		}
		return health.get("http://" + ManagerAddress(manager.HealthPort).String() + path)
	}
	return supervisor.Part{
		Name: manager.Name, Log: h.Log(manager.Name), Alive: probe(manager.AlivePath),
		Ready: func(ctx context.Context) error {
			if err := probe(manager.ReadyPath)(ctx); err != nil || manager.WebhookPort == 0 {
				return err
			}
			return h.dialWebhook(ctx, manager.WebhookPort)
		},
		Command: func() *exec.Cmd {
			cmd := h.self()
			cmd.Err = errors.Join(cmd.Err, h.furnish(cmd, config, manager, confined))
			return cmd
		},
	}
}

// dialWebhook also shows that it is not another program which has the port.
func (h Home) dialWebhook(ctx context.Context, port uint16) error {
	authority, err := pki.Load(h.PKI(managerAuthorityPair))
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AddCert(authority.Certificate)
	connection, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}).DialContext(ctx, "tcp", ManagerAddress(port).String())
	if err != nil {
		return err
	}
	return connection.Close()
}

// freshFolder returns an empty folder for one start of a program.
func (h Home) freshFolder(name string) (string, error) {
	dir := filepath.Join(h.Runs(), name)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// furnish gives a manager what a pod would have: an identity, a certificate, its volumes and a temporary folder.
func (h Home) furnish(cmd *exec.Cmd, config Config, manager component.Manager, confined bool) error {
	dir, err := h.freshFolder(manager.Name)
	if err != nil {
		return err
	}
	temporary := filepath.Join(dir, "tmp")
	if err := os.MkdirAll(filepath.Join(temporary, certificateFolder), 0o700); err != nil {
		return err
	}
	if err := errors.Join(h.writeIdentity(temporary, config, manager), h.writeServingCertificate(filepath.Join(temporary, certificateFolder), manager)); err != nil {
		return err
	}
	if manager.ClusterKubeconfig != nil {
		if err := os.WriteFile(filepath.Join(temporary, ClusterKubeconfig), manager.ClusterKubeconfig, 0o600); err != nil {
			return err
		}
	}
	box := sandbox.Box{Root: h.Image(manager.Image), Open: !confined, Mounts: []sandbox.Mount{{From: temporary, To: "/tmp", Writable: true}}}
	for i, path := range slices.Sorted(maps.Keys(manager.Files)) {
		file := filepath.Join(dir, "file-"+strconv.Itoa(i))
		if err := os.WriteFile(file, manager.Files[path], 0o600); err != nil {
			return err
		}
		box.Mounts = append(box.Mounts, sandbox.Mount{From: file, To: path})
	}
	if confined {
		temporary = "/tmp"
	}
	argv := slices.Concat(manager.Command, manager.Args)
	for i := range argv {
		argv[i] = strings.ReplaceAll(argv[i], OwnFolder, temporary)
	}
	if manager.CertificateFlag {
		argv = append(argv, "--webhook-cert-dir="+filepath.Join(temporary, certificateFolder))
	}
	cmd.Env = slices.Concat([]string{"HOME=" + temporary}, manager.Env, []string{"TMPDIR=" + temporary, "KUBECONFIG=" + filepath.Join(temporary, ManagerKubeconfig)})
	box.Enclose(cmd, argv...)
	return nil
}

// writeIdentity lets a manager act as its ServiceAccount, with the rights that
// its manifest binds to that. The certificate outlasts the plane's own, whose
// renewal restarts every manager.
func (h Home) writeIdentity(dir string, config Config, manager component.Manager) error {
	authority, err := pki.Load(h.PKI(apiAuthorityPair))
	if err != nil {
		return err
	}
	identity, err := pki.EnsureLeaf(filepath.Join(dir, "client.pem"), pki.Subject{
		Name: serviceaccount.MakeUsername(manager.Namespace, manager.ServiceAccount), Groups: serviceaccount.MakeGroupNames(manager.Namespace),
		Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, authority, time.Now())
	if err != nil {
		return err
	}
	return writeKubeconfig(filepath.Join(dir, ManagerKubeconfig), config, authority, identity, manager.Namespace)
}

func (h Home) writeServingCertificate(dir string, manager component.Manager) error {
	if manager.WebhookPort == 0 {
		return nil
	}
	authority, err := pki.Load(h.PKI(managerAuthorityPair))
	if err != nil {
		return fmt.Errorf("%w; have the Stack installed anew with \"slipway stack apply\"", err)
	}
	// The key's file holds the certificate too, which its reader passes over.
	pair := filepath.Join(dir, "tls.key")
	subject := pki.Subject{Name: manager.Name, Hosts: []string{loopback.String()}, Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	leaf, err := pki.EnsureLeaf(pair, subject, authority, time.Now())
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "tls.crt"), leaf.CertificatePEM(), 0o600)
}
