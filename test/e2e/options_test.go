//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
	"github.com/slipway-k8s/slipway/test/harness"
	"github.com/slipway-k8s/slipway/test/releases"
)

const (
	// The Site has room for one cluster, so the address of its hub is known before it exists.
	optionsRange, optionsHub = "10.214.6.0/24", "10.214.6.1"
	optionsProxy             = optionsHub + ":3128"
	optionsMirror            = mirrorHost + "/cache"

	publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
)

// optioned is the cluster that TestOptionsAndAddons's steps share, and the world around it.
type optioned struct {
	cluster
	*outside
	id string
	// charts is the URL of a Helm repository.
	charts   string
	workload harness.Workload
}

// spec has a place for more fields.
func (o *optioned) spec(more string) string {
	return fmt.Sprintf(`version: %s, nodeGroups: [{name: web}], sshKeys: [%q],
  apiServer: {oidc: {issuerURL: "https://%s", clientID: fort, caBundle: %q}, audit: {}, certSANs: [api.fort.test],
    admissionPlugins: [DenyServiceExternalIPs], tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]}, %s`,
		harness.NodeVersion, publicKey+" ada: {{ laptop }}", issuerHost, o.issuer.authority, more)
}

// TestOptionsAndAddons has one cluster, of the least size, for all its steps.
func TestOptionsAndAddons(t *testing.T) {
	p := harness.NewLocalPlane(t, harness.Binary(t))
	o := &optioned{cluster: cluster{Plane: p, admin: p.Client(t), name: "fort"}, outside: newOutside(t), charts: serveIdleChart(t)}
	o.create(t)

	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"the issuer's token is accepted, and a forged one is not", o.signsIn},
		{"the requests are in the audit log, and no Secret's content", o.audits},
		{"a cipher that is not listed fails the handshake", o.limitsCiphers},
		{"a pod's image comes through the mirror", o.pullsThroughMirror},
		{"the other options are in force", o.hasOtherOptions},
		{"a chart's install outlasts the manager's death", o.installsThroughACrash},
		{"it is upgraded, and only when it changes", o.upgradesChart},
		{"it is handed over, taken back and removed", o.handsOverAndRemoves},
		{"nothing else went to the proxy", func(t *testing.T) { assert.Empty(t, o.noted(&o.strays)) }},
	} {
		if !t.Run(step.name, step.run) {
			t.Log(p.Run(t, "describe", o.name).Stdout, p.Run(t, "why", o.name).Stdout)
			return
		}
	}
}

func (o *optioned) create(t *testing.T) {
	t.Helper()
	o.Must(t, "apply", "-f", o.Write(t, "site.yaml", fmt.Sprintf(`apiVersion: slipway.dev/v1
kind: Site
metadata: {name: local}
spec: {local: {cidr: %s}, registry: {mirror: %s}, proxy: {http: "http://%s", https: "http://%[3]s"}, caBundle: %q, allowedRepositories: [%q]}
`, optionsRange, optionsMirror, optionsProxy, o.mirror.authority, o.charts)))
	file := o.file(t, o.spec(""))
	o.Must(t, "apply", "-f", file)
	var revision v1.ClusterRevision
	harness.Eventually(t, func(c *assert.CollectT) { assert.NoError(c, o.admin.Get(t.Context(), inDefault(o.name), &revision)) })
	o.id = revision.Spec.ID
	o.serveProxy(t, o.id, optionsProxy)
	o.change(t, "apply", "-f", file)
	o.workload = o.Workload(t, o.name)
}

func (o *optioned) signsIn(t *testing.T) {
	// This stands in for kubelogin, which would open a browser.
	dir := t.TempDir()
	plugin := fmt.Sprintf("#!/bin/sh\necho \"$@\" >\"$0.args\"\necho '%s'\n",
		`{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": "`+idToken(t, o.signer, "fort")+`"}}`)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kubectl-oidc_login"), []byte(plugin), 0o755))
	kubeconfig := filepath.Join(o.Dir, o.Write(t, "oidc.kubeconfig", o.Must(t, "kubeconfig", o.name, "--oidc").Stdout))
	harness.Eventually(t, func(c *assert.CollectT) {
		cmd := exec.CommandContext(t.Context(), filepath.Join(harness.NodeBinaries(t), "kubectl"), "--kubeconfig", kubeconfig, "--cache-dir", "", "auth", "whoami")
		cmd.Env = []string{"PATH=" + dir + ":" + harness.NodeBinaries(t)}
		result := harness.Exec(t, cmd)
		assert.Regexp(c, `Username +oidc:ada\nGroups +\[oidc:builders system:authenticated\]`, result.Stdout, result.Stderr)
	})
	args, err := os.ReadFile(filepath.Join(dir, "kubectl-oidc_login.args"))
	require.NoError(t, err)
	assert.Contains(t, string(args), "get-token --oidc-issuer-url=https://issuer.test --oidc-client-id=fort --certificate-authority-data=")

	assert.True(t, apierrors.IsForbidden(o.getAs(t, idToken(t, o.signer, "fort"), "genuine")), "signing in gives no rights")
	assert.True(t, apierrors.IsUnauthorized(o.getAs(t, idToken(t, newSigner(t), "fort"), "forged")))
	assert.True(t, apierrors.IsUnauthorized(o.getAs(t, idToken(t, o.signer, "another"), "misdirected")))
}

// getAs asks for a Secret, by whose name the request can be found again.
func (o *optioned) getAs(t *testing.T, token, secret string) error {
	t.Helper()
	config := rest.AnonymousClientConfig(o.workload.Config)
	config.BearerToken = token
	return kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient().Get().Namespace("default").Resource("secrets").Name(secret).Do(t.Context()).Error()
}

func (o *optioned) audits(t *testing.T) {
	require.NoError(t, o.workload.Create(t.Context(), &corev1.Secret{ObjectMeta: named("written"), Data: map[string][]byte{"key-of-the-secret": {1}}}))
	machine := o.names(t, names.ControlPlane)[0]
	harness.Eventually(t, func(c *assert.CollectT) {
		log := inMachine(t, o.id, machine, "cat", "/var/log/kubernetes/audit/audit.log")
		var seen []string
		for line := range strings.Lines(log) {
			var event auditv1.Event
			require.NoError(c, json.Unmarshal([]byte(line), &event))
			if ref := event.ObjectRef; ref != nil && ref.Resource == "secrets" && ref.Namespace == "default" && event.ResponseStatus != nil {
				user, _, _ := strings.Cut(event.User.Username, ":admin:")
				seen = append(seen, fmt.Sprintf("%s %s by %q: %d", event.Verb, ref.Name, user, event.ResponseStatus.Code))
			}
		}
		assert.Subset(c, seen, []string{`get genuine by "oidc:ada": 403`, `get forged by "": 401`, `create written by "slipway": 201`})
		assert.NotContains(c, log, "key-of-the-secret")
	})
}

func (o *optioned) limitsCiphers(t *testing.T) {
	shake := func(address string, suite uint16) error {
		// Whose certificate it is, is not the question here.
		dialer := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true, MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{suite}}}
		connection, err := dialer.DialContext(t.Context(), "tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	}
	require.NoError(t, shake(optionsHub+":6443", tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256))
	require.ErrorContains(t, shake(optionsHub+":6443", tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384), "handshake failure")
	// The kubelets have Slipway's default, which is narrower than Go's.
	for _, machine := range machines(t, o.Plane, o.name) {
		kubelet := net.JoinHostPort(machine.Address, "10250")
		require.NoError(t, shake(kubelet, tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384))
		require.ErrorContains(t, shake(kubelet, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA), "handshake failure")
	}
}

// pushIdler puts an image that does nothing for ever into the mirror.
func (o *optioned) pushIdler(t *testing.T, repositories ...string) {
	t.Helper()
	image := releases.Pack(t, filepath.Join(harness.NodeBinaries(t), "pause"), "/idle")
	for _, repository := range repositories {
		reference, err := name.ParseReference(o.mirror.Listener.Addr().String() + "/cache/" + repository)
		require.NoError(t, err)
		require.NoError(t, remote.Write(reference, image, remote.WithContext(t.Context()), remote.WithTransport(o.mirror.Client().Transport)))
	}
}

func (o *optioned) pullsThroughMirror(t *testing.T) {
	o.pushIdler(t, "docker.io/library/idle:1", "quay.io/team/idle:1")
	// Both kinds of machine pull, by an image's own name and by its name in the mirror.
	for _, machine := range machines(t, o.Plane, o.name) {
		require.NoError(t, o.workload.Create(t.Context(), &corev1.Pod{ObjectMeta: named(machine.Name), Spec: corev1.PodSpec{
			NodeName: machine.Name, AutomountServiceAccountToken: new(false), TerminationGracePeriodSeconds: new(int64(0)),
			Containers: []corev1.Container{{Name: "short", Image: "idle:1"}, {Name: "mirrored", Image: optionsMirror + "/quay.io/team/idle:1"}},
		}}))
		assert.Contains(t, inMachine(t, o.id, machine.Name, "containerd", "config", "dump"), `sandbox_image = "`+optionsMirror+"/registry.k8s.io/pause:")
	}
	harness.Eventually(t, func(c *assert.CollectT) {
		var pods corev1.PodList
		require.NoError(c, o.workload.List(t.Context(), &pods, client.InNamespace("default")))
		require.Len(c, pods.Items, 2)
		for _, pod := range pods.Items {
			assert.Equal(c, corev1.PodRunning, pod.Status.Phase, "%+v", pod.Status.ContainerStatuses)
		}
	})
	images := o.workload.Kubectl(t, "get", "pods", "-n", "kube-system", "-o", "jsonpath={.items[*].spec.containers[*].image}")
	assert.Contains(t, images, optionsMirror+"/registry.k8s.io/coredns/coredns:")
	for image := range strings.FieldsSeq(images) {
		assert.True(t, strings.HasPrefix(image, optionsMirror+"/registry.k8s.io/"), image)
	}
	assert.NotContains(t, strings.Join(o.noted(&o.pulled), " "), "registry.k8s.io", "the node image has these")
}

func (o *optioned) hasOtherOptions(t *testing.T) {
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(o.workload.Config.CAData))
	connection, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: "api.fort.test"}}).DialContext(t.Context(), "tcp", optionsHub+":6443")
	require.NoError(t, err, "the certificate has the extra name")
	require.NoError(t, connection.Close())

	require.ErrorContains(t, o.workload.Create(t.Context(), &corev1.Service{ObjectMeta: named("external"), Spec: corev1.ServiceSpec{
		ExternalIPs: []string{"10.214.6.99"}, Ports: []corev1.ServicePort{{Port: 80}},
	}}), "external IPs is denied")
	err = kubernetes.NewForConfigOrDie(o.workload.Config).RESTClient().Get().AbsPath("/debug/pprof/heap").Do(t.Context()).Error()
	assert.True(t, apierrors.IsNotFound(err), "profiling is off: %v", err)

	for _, machine := range machines(t, o.Plane, o.name) {
		assert.Equal(t, publicKey, strings.TrimSpace(inMachine(t, o.id, machine.Name, "cat", "/home/slipway/.ssh/authorized_keys")))
	}
	// The API server reaches the kubelets past its proxy.
	assert.NotEmpty(t, o.workload.Kubectl(t, "logs", "-n", "kube-system", "--tail=1", "-l", "k8s-app=kube-proxy"))
}
