package workload_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/keyutil"

	simv1 "github.com/slipway-k8s/slipway/api/simulator/v1alpha1"
	"github.com/slipway-k8s/slipway/internal/simulator/workload"
)

var demo = types.NamespacedName{Namespace: "default", Name: "demo"}

// fixture is a cluster with the control-plane machine cp-1 and the worker worker-1.
type fixture struct {
	*workload.Cluster
	file       string
	fleet      *workload.Fleet
	ca, etcdCA workload.KeyPair
	admin      *kubernetes.Clientset
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{file: filepath.Join(t.TempDir(), "simulator.db"), ca: certificate(t, nil, pkix.Name{CommonName: "ca"}), etcdCA: certificate(t, nil, pkix.Name{CommonName: "etcd"})}
	var err error
	f.fleet, err = workload.Open(f.file)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.fleet.Close()) })
	f.Cluster, err = f.fleet.Create(t.Context(), workload.Identity{Key: demo})
	require.NoError(t, err)
	require.NoError(t, f.Trust(f.ca, f.etcdCA))
	f.boot(t, "cp-1", true)
	f.boot(t, "worker-1", false)
	f.admin = kubernetes.NewForConfigOrDie(f.adminConfig(t))
	return f
}

func (f *fixture) boot(t *testing.T, name string, controlPlane bool) workload.Machine {
	t.Helper()
	machine, err := f.Boot(workload.Order{Name: name, Owner: workload.Owner{UID: types.UID(name)}, ControlPlane: controlPlane, Version: "v1.34.3"})
	require.NoError(t, err)
	require.NoError(t, f.Serve(t.Context()))
	return machine
}

func (f *fixture) setFaults(t *testing.T, faults ...simv1.Fault) {
	t.Helper()
	require.NoError(t, f.SetFaults(faults))
	require.NoError(t, f.Serve(t.Context()))
}

func (f *fixture) restart(t *testing.T) {
	t.Helper()
	require.NoError(t, f.fleet.Close())
	var err error
	f.fleet, err = workload.Open(f.file)
	require.NoError(t, err)
	f.Cluster = f.fleet.Get(demo)
	require.NoError(t, f.Trust(f.ca, f.etcdCA))
	require.NoError(t, f.Serve(t.Context()))
}

func (f *fixture) adminConfig(t *testing.T) *rest.Config {
	return f.config(certificate(t, &f.ca, pkix.Name{CommonName: "admin", Organization: []string{"system:masters"}}))
}

func (f *fixture) config(user workload.KeyPair) *rest.Config {
	return &rest.Config{Host: "https://" + f.Endpoint().String(), QPS: -1, TLSClientConfig: rest.TLSClientConfig{
		CAData: []byte(f.ca.Certificate), CertData: []byte(user.Certificate), KeyData: []byte(user.Key),
	}}
}

// certificate makes a client's, or without a signer an authority's.
func certificate(t *testing.T, signer *workload.KeyPair, subject pkix.Name) workload.KeyPair {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: subject, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(10, 0, 0),
		IsCA: signer == nil, BasicConstraintsValid: true,
	}
	parent := tls.Certificate{Leaf: template, PrivateKey: key}
	if signer != nil {
		parent = parse(t, *signer)
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent.Leaf, key.Public(), parent.PrivateKey)
	require.NoError(t, err)
	encodedKey, err := keyutil.MarshalPrivateKeyToPEM(key)
	require.NoError(t, err)
	return workload.KeyPair{Certificate: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), Key: string(encodedKey)}
}

func parse(t *testing.T, pair workload.KeyPair) tls.Certificate {
	t.Helper()
	parsed, err := tls.X509KeyPair([]byte(pair.Certificate), []byte(pair.Key))
	require.NoError(t, err)
	return parsed
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

func requireReason(t *testing.T, reason metav1.StatusReason, err error) {
	t.Helper()
	require.Equal(t, reason, apierrors.ReasonForError(err), "got %v", err)
}
