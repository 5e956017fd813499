package operate

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/access/credential"
	"github.com/slipway-k8s/slipway/internal/finding"
)

// clusterCredential is a client certificate for a workload cluster.
type clusterCredential struct {
	cluster *v1.ManagedCluster
	access  *v1.ClusterAccess
}

// ClusterCredential asks for full rights in a cluster, or for an inspector's.
func ClusterCredential(cluster *v1.ManagedCluster, readOnly bool) Credential {
	return clusterCredential{cluster, accessTo(cluster, readOnly)}
}

func accessTo(cluster *v1.ManagedCluster, readOnly bool) *v1.ClusterAccess {
	return &v1.ClusterAccess{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, GenerateName: cluster.Name + "-"},
		Spec:       v1.ClusterAccessSpec{Cluster: cluster.Name, ReadOnly: readOnly},
	}
}

func (c clusterCredential) Request() v1.Access { return c.access }

func (c clusterCredential) rights() string {
	if c.access.Spec.ReadOnly {
		return "inspector"
	}
	return "admin"
}

func (c clusterCredential) ContextName() string {
	return c.rights() + "@" + c.cluster.Name + "." + c.cluster.Namespace
}

func (c clusterCredential) Kubeconfig(key *credential.Key) (*clientcmdapi.Config, error) {
	answer := c.access.Status
	return OneContext(c.cluster.Name, c.cluster.Name+"-"+c.rights(), "",
		&clientcmdapi.Cluster{Server: answer.Server, CertificateAuthorityData: []byte(answer.Authority)},
		&clientcmdapi.AuthInfo{ClientCertificateData: []byte(answer.Certificate), ClientKeyData: key.PrivatePEM}), nil
}

func (c clusterCredential) NotIssued(why string) error {
	if state, message := StateOf(c.cluster); state != v1.ConditionReady {
		why += ": " + finding.Printable(message)
	}
	return fmt.Errorf("cluster %s has no kubeconfig yet: %s", c.cluster.Name, why)
}
