package console

import (
	"mime"
	"net/http"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/operate"
)

// kubeconfig issues a credential as "slipway kubeconfig" does, and hands it to the browser as a file.
func (c *Console) kubeconfig(w http.ResponseWriter, r *http.Request, m *operate.Manager, cluster *v1.ManagedCluster) error {
	lifetime, err := time.ParseDuration(r.PostFormValue("ttl"))
	if err != nil || lifetime < v1.MinAccessSeconds*time.Second || lifetime > v1.MaxAccessSeconds*time.Second {
		return operate.Refuse("a credential lasts from 10 minutes to 30 days; choose one of the times in the list")
	}
	wanted, name := operate.ClusterCredential(cluster, true), cluster.Name+"-inspector.kubeconfig"
	if r.PostFormValue("rights") == "admin" {
		wanted, name = operate.ClusterCredential(cluster, false), cluster.Name+".kubeconfig"
	}
	config, err := m.Obtain(r.Context(), wanted, lifetime)
	if err != nil {
		return err
	}
	content, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/yaml")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	_, _ = w.Write(content)
	return nil
}
