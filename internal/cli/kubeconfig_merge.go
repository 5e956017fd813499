package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	certutil "k8s.io/client-go/util/cert"

	"github.com/slipway-k8s/slipway/internal/access/merge"
)

const maxContextName = 253

// mergeTarget refuses a merge before any credential is issued.
func (a *app) mergeTarget(m *manager, contextName, name string) (merge.Target, error) {
	paths := filepath.SplitList(a.Getenv(clientcmd.RecommendedConfigPathEnvVar))
	if len(paths) == 0 {
		if a.Getenv("HOME") == "" {
			return merge.Target{}, refuse("there is no home directory; set $KUBECONFIG to the file to merge into")
		}
		paths = []string{filepath.Join(a.Getenv("HOME"), clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)}
	}
	server, err := m.server()
	if err != nil {
		return merge.Target{}, err
	}
	// Two managers may have clusters of one name. A CA's key outlasts its renewal and a change of address.
	identity := []byte(server.Server)
	if authorities, err := certutil.ParseCertsPEM(server.CertificateAuthorityData); err == nil {
		identity = authorities[0].RawSubjectPublicKeyInfo
	}
	digest := sha256.Sum256(identity)
	target, err := merge.Choose(paths, cmp.Or(name, contextName), fmt.Sprintf("%x/%s", digest[:8], contextName))
	if err != nil {
		return target, refuse("%v", err)
	}
	return target, nil
}
