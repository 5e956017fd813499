// Package apiserver runs kube-apiserver for a plane that has no nodes or pods.
package apiserver

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	_ "k8s.io/component-base/logs/json/register" // For --logging-format.
	"k8s.io/kubernetes/cmd/kube-apiserver/app"

	"github.com/slipway-k8s/slipway/internal/logs"
	"github.com/slipway-k8s/slipway/internal/plane"
)

// unusedAPIs are about running pods. Pods, Nodes, Services and their addresses
// must stay: the server watches them, and would never become ready.
var unusedAPIs = []string{
	"apps/v1", "autoscaling/v1", "autoscaling/v2", "batch/v1", "certificates.k8s.io/v1", "node.k8s.io/v1",
	"policy/v1", "resource.k8s.io/v1", "scheduling.k8s.io/v1", "storage.k8s.io/v1",
	"networking.k8s.io/v1/ingresses", "networking.k8s.io/v1/ingressclasses", "networking.k8s.io/v1/networkpolicies",
	"/v1/componentstatuses", "/v1/limitranges", "/v1/persistentvolumeclaims", "/v1/persistentvolumes", "/v1/podtemplates",
	"/v1/replicationcontrollers", "/v1/resourcequotas",
}

// unusedPlugins admit only pods, nodes, volumes and the APIs above.
var unusedPlugins = []string{
	"CertificateApproval", "CertificateSigning", "CertificateSubjectRestriction", "ClusterTrustBundleAttest",
	"DefaultIngressClass", "DefaultStorageClass", "DefaultTolerationSeconds", "JobValidation", "LimitRanger",
	"NodeDeclaredFeatureValidator", "PersistentVolumeClaimResize", "PodGroupProtection", "PodGroupWorkloadExists",
	"PodResizeValidator", "PodSecurity", "PodTopologyLabels", "Priority", "ResourceQuota", "RuntimeClass", "ServiceAccount",
	"StorageObjectInUseProtection", "TaintNodesByCondition",
}

// Run serves until the process gets SIGTERM.
func Run(ctx context.Context, home plane.Home, config plane.Config) error {
	if err := setVersion(); err != nil {
		return err
	}
	command := app.NewAPIServerCommand()
	command.SetArgs(arguments(home, config))

	// A first dial that fails would cost a second of gRPC's backoff.
	err := wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", config.Etcd().String())
		return err == nil && connection.Close() == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for etcd: %w", err)
	}
	return command.Execute()
}

func arguments(home plane.Home, config plane.Config) []string {
	return []string{
		"--bind-address=" + config.APIServer.Addr().String(),
		"--secure-port=" + strconv.Itoa(int(config.APIServer.Port())),
		"--tls-cert-file=" + home.PKI(plane.APIServerCertificate),
		"--tls-private-key-file=" + home.PKI(plane.APIServerCertificate),
		"--tls-min-version=VersionTLS12",

		"--anonymous-auth=false",
		"--client-ca-file=" + home.PKI(plane.APIAuthority),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + home.PKI(plane.ServiceAccountKey),
		"--service-account-signing-key-file=" + home.PKI(plane.ServiceAccountKey),
		"--profiling=false",
		"--logging-format=" + string(cmp.Or(config.LogFormat, logs.Text)),

		"--etcd-servers=" + plane.URL(config.Etcd()),
		"--etcd-cafile=" + home.PKI(plane.InternalAuthority),
		"--etcd-certfile=" + home.PKI(plane.InternalClientCertificate),
		"--etcd-keyfile=" + home.PKI(plane.InternalClientCertificate),
		"--etcd-compaction-interval=5m",
		"--encryption-provider-config=" + home.PKI(plane.EncryptionConfig),
		// etcd is next door, and the controllers keep caches of their own.
		"--watch-cache=false",

		"--admission-control-config-file=" + home.PKI(plane.AdmissionConfig),
		"--disable-admission-plugins=" + strings.Join(unusedPlugins, ","),
		"--runtime-config=" + strings.Join(unusedAPIs, "=false,") + "=false",

		// No pod will ever look for the "kubernetes" Service, and the host may
		// have no default route from which to guess an address.
		"--endpoint-reconciler-type=none",
		"--advertise-address=127.0.0.1",
		"--service-cluster-ip-range=10.0.0.0/24",

		// Open watches would otherwise hold up a stop for a minute.
		"--shutdown-watch-termination-grace-period=1s",
		"--shutdown-send-retry-after=true",
	}
}
