package magnum

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
)

func (c *call) root(context.Context) (any, error) {
	type version struct {
		ID     string      `json:"id"`
		Status string      `json:"status"`
		Min    string      `json:"min_version"`
		Max    string      `json:"max_version"`
		Links  []wire.Link `json:"links"`
	}
	return struct {
		Name        string    `json:"name"`
		Description string    `json:"description"`
		Versions    []version `json:"versions"`
	}{"OpenStack Magnum API", "Slipway serves this API.", []version{{"v1", "CURRENT", wire.Oldest.String(), wire.Newest.String(), c.links("")[:1]}}}, nil
}

func (c *call) resources(context.Context) (any, error) {
	index := map[string]any{
		"id": "v1", "links": c.links("")[:1], "nodegroups": c.links("clusters/{cluster_id}/nodegroups"),
		"media_types": []wire.Map{{"base": "application/json", "type": "application/vnd.openstack.magnum.v1+json"}},
	}
	for _, name := range []string{"clustertemplates", "clusters", "quotas", "certificates", "credentials", "mservices", "stats"} {
		index[name] = c.links(name + "/")
	}
	return index, nil
}

func (c *call) health(ctx context.Context) (any, error) {
	return wire.Map{"status": "OK"}, c.live.Get(ctx, client.ObjectKey{Name: c.site}, &v1.Site{})
}

// services has the replica that answers stand for the conductor, since monitors look for one.
func (c *call) services(context.Context) (any, error) {
	type service struct {
		ID       int       `json:"id"`
		Host     string    `json:"host"`
		Binary   string    `json:"binary"`
		State    string    `json:"state"`
		Disabled bool      `json:"disabled"`
		Reason   wire.Text `json:"disabled_reason"`
		Reports  int       `json:"report_count"`
		wire.Stamps
	}
	host, err := os.Hostname()
	return map[string][]service{"mservices": {{
		ID: 1, Host: host, Binary: "magnum-conductor", State: "up", Reports: 1 + int(time.Since(c.started.Time).Minutes()), Stamps: wire.Stamps{Created: c.started, Updated: wire.Now()},
	}}}, err
}

func (c *call) stats(ctx context.Context) (any, error) {
	query, namespace := c.r.URL.Query(), c.namespace(everyProject)
	if project := query.Get("project_id"); project != "" {
		if err := c.mayRead(project); err != nil {
			return nil, err
		}
		namespace = namespaceOf(project)
	}
	if kind := cmp.Or(query.Get("type"), "cluster"); kind != "cluster" {
		return nil, wire.Invalid("type", "%s is not cluster", finding.Quote(kind))
	}
	clusters, err := c.clusters(ctx, namespace)
	var nodes int32
	for _, k := range clusters {
		nodes += k.countOf(masters) + k.workerCount()
	}
	return struct {
		Clusters int   `json:"clusters"`
		Nodes    int32 `json:"nodes"`
	}{len(clusters), nodes}, err
}

func (c *call) mayRead(project string) error {
	if project != c.caller.Project && !c.isAdmin() {
		return wire.Errorf(http.StatusForbidden, "Policy doesn't allow another project's figures to be read; that needs the role admin")
	}
	return nil
}
