package magnum

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"slices"
	"time"

	"sigs.k8s.io/cluster-api/util/secret"

	"github.com/slipway-k8s/slipway/internal/access/credential"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/site"
)

// certificateLife is Magnum's. Terraform keeps a certificate in its state, and never asks for another.
const certificateLife = 5 * 365 * 24 * time.Hour

var authorities = map[string]secret.Purpose{"": secret.ClusterCA, "kubernetes": secret.ClusterCA, "etcd": secret.EtcdCA, "front-proxy": secret.FrontProxyCA, "front_proxy": secret.FrontProxyCA}

type certificate struct {
	Cluster string      `json:"cluster_uuid"`
	Request string      `json:"csr,omitempty"`
	PEM     string      `json:"pem"`
	Links   []wire.Link `json:"links"`
}

// authority returns a CA's certificate and key, if the caller may use them.
func (c *call) authority(ctx context.Context, k *cluster, kind string) (site.Credentials, error) {
	purpose, known := authorities[kind]
	if k.User != c.caller.User.ID && !c.isAdmin() {
		return nil, wire.Errorf(http.StatusForbidden, "Policy doesn't allow this; only the user who made the cluster, or an admin, has its certificates")
	} else if !known {
		return nil, wire.Invalid("ca_cert_type", "%s is not kubernetes, etcd or front-proxy", finding.Quote(kind))
	}
	pair, err := c.secret(ctx, k.object.Namespace, secret.Name(k.object.Name, purpose))
	if errors.Is(err, site.ErrNoSecret) {
		return nil, wire.Errorf(http.StatusBadRequest, "The cluster has no CA yet; try again once it has an api_address")
	}
	return pair, err
}

func (c *call) getAuthority(ctx context.Context) (any, error) {
	k, err := c.namedCluster(ctx, ownProject)
	if err != nil {
		return nil, err
	}
	pair, err := c.authority(ctx, k, c.r.URL.Query().Get("ca_cert_type"))
	return certificate{Cluster: k.UUID, PEM: string(pair[secret.TLSCrtDataName]), Links: c.links("certificates/" + k.UUID)}, err
}

func (c *call) sign(ctx context.Context) (any, error) {
	var asked struct {
		Cluster string `json:"cluster_uuid"`
		Request string `json:"csr"`
		Kind    string `json:"ca_cert_type"`
	}
	if err := c.decode(&asked); err != nil {
		return nil, err
	} else if err := required("cluster_uuid", asked.Cluster != ""); err != nil {
		return nil, err
	}
	k, err := c.cluster(ctx, asked.Cluster, ownProject)
	if err != nil {
		return nil, notFoundAs(http.StatusBadRequest, err)
	}
	pair, err := c.authority(ctx, k, asked.Kind)
	if err != nil {
		return nil, err
	}
	request := parseRequest(asked.Request)
	if request == nil {
		return nil, wire.Invalid("csr", "it is not a certificate request in PEM form, of at most 16 KiB, that its own key has signed")
	}
	authority, err := credential.ParseAuthority(pair[secret.TLSCrtDataName], pair[secret.TLSKeyDataName])
	if err != nil {
		return nil, err
	}
	signed, err := authority.SignRequest(request, slices.MinFunc([]time.Time{time.Now().Add(certificateLife), authority.Expires()}, time.Time.Compare))
	return certificate{k.UUID, asked.Request, string(signed), c.links("certificates/" + k.UUID)}, err
}

func parseRequest(text string) *x509.CertificateRequest {
	// The time to check a signature grows with its key.
	const maxRequest = 16 << 10
	block, _ := pem.Decode([]byte(text))
	if block == nil || len(text) > maxRequest {
		return nil
	}
	request, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil || request.CheckSignature() != nil {
		return nil
	}
	return request
}

func (c *call) rotateAuthority(ctx context.Context) (any, error) {
	_, err := c.namedCluster(ctx, ownProject)
	return nil, cmp.Or(err, wire.Errorf(http.StatusBadRequest, "Cluster API cannot rotate a cluster's CA; make a new cluster"))
}
