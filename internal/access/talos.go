package access

import (
	"context"
	"crypto/ecdsa"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
	"github.com/slipway-k8s/slipway/internal/render"
)

// talosSecrets is the part of the bootstrap provider's bundle that holds the authority of Talos's API.
type talosSecrets struct {
	Certs struct {
		OS struct {
			Certificate []byte `json:"crt"`
			Key         []byte `json:"key"`
		} `json:"os"`
	} `json:"certs"`
}

// issueTalos signs a certificate whose organization is its role, as Talos reads it.
func (i clusterIssuer) issueTalos(ctx context.Context, access *v1.ClusterAccess, cluster *clusterv1.Cluster, key *ecdsa.PublicKey, expires time.Time) error {
	if cluster.Spec.ControlPlaneRef.Kind != render.TalosControlPlaneKind.Kind {
		return refusal("its machines do not run Talos")
	}
	var bundle corev1.Secret
	if err := i.live.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Name + "-talos"}, &bundle); apierrors.IsNotFound(err) {
		return refusal("it has no machine yet")
	} else if err != nil {
		return err
	}
	var secrets talosSecrets
	// Its error could quote a key, and an empty pair is refused below.
	_ = yaml.Unmarshal(bundle.Data["bundle"], &secrets)
	authority, err := credential.ParseAuthority(secrets.Certs.OS.Certificate, secrets.Certs.OS.Key)
	if err != nil || time.Now().After(authority.Expires()) {
		return refusal(fmt.Sprintf("the Secret %s holds no valid CA with its key; have the manager's operator restore it", bundle.Name))
	}
	subject, expires := pkix.Name{CommonName: "slipway:" + string(access.UID), Organization: []string{"os:admin"}}, earlier(expires, authority.Expires())
	if access.Spec.ReadOnly {
		subject.Organization = []string{"os:reader"}
	}
	certificate, err := authority.Sign(key, subject, expires)
	if err != nil {
		return err
	}
	status := &access.Status
	if status.Endpoints, err = i.controlPlaneAddresses(ctx, cluster); err != nil {
		return err
	}
	status.User, status.ExpiresAt = subject.CommonName, &metav1.Time{Time: expires}
	status.Certificate, status.Authority = string(certificate), string(secrets.Certs.OS.Certificate)
	return nil
}

// controlPlaneAddresses leaves the virtual IP out, which is gone just when Talos's API is needed most.
func (i clusterIssuer) controlPlaneAddresses(ctx context.Context, cluster *clusterv1.Cluster) (addresses []string, _ error) {
	var machines clusterv1.MachineList
	if err := i.live.List(ctx, &machines, client.InNamespace(cluster.Namespace),
		client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name, clusterv1.MachineControlPlaneLabel: ""}); err != nil {
		return nil, err
	}
	for _, machine := range machines.Items {
		for _, address := range machine.Status.Addresses {
			if (address.Type == clusterv1.MachineInternalIP || address.Type == clusterv1.MachineExternalIP) && address.Address != cluster.Spec.ControlPlaneEndpoint.Host {
				addresses = append(addresses, address.Address)
			}
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}
