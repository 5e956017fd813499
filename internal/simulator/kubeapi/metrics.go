package kubeapi

import (
	"fmt"
	"net/http"
)

const (
	buildMetric = `# TYPE kubernetes_build_info gauge
kubernetes_build_info{git_version="v%s",major="%d",minor="%d"} 1
`
	// The API is made up, since no real one is removed in every minor.
	deprecationMetric = `# TYPE apiserver_requested_deprecated_apis gauge
apiserver_requested_deprecated_apis{group="example.slipway.dev",removed_release="%d.%d",resource="widgets",subresource="",version="v1beta1"} 1
`
)

func (h Handler) writeMetrics(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	v := h.Cluster.Version()
	_, _ = fmt.Fprintf(w, buildMetric, v, v.Major(), v.Minor())
	if h.Cluster.UsesDeprecatedAPI() {
		_, _ = fmt.Fprintf(w, deprecationMetric, v.Major(), v.Minor()+1)
	}
}
