package proxmox

import (
	"cmp"
	"context"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// LogIn implements site.Cloud.
func (Provider) LogIn(ctx context.Context, r finding.Report, request site.LoginRequest) (site.Credentials, error) {
	server, err := serverOf(request)
	if err != nil {
		return nil, err
	}
	authority, err := authorityOf(request, server)
	if err != nil {
		return nil, err
	}
	id, secret, err := tokenOf(request)
	if err != nil {
		return nil, err
	}
	credentials := credentialsOf(server, id, secret, authority)
	c := connect(credentials.Login())
	if err := c.Reach(ctx); err != nil {
		return nil, err
	}
	switch {
	case request.Site == nil:
		// Enough to tell a token with no rights at all.
		c.checkGrants(ctx, r, grant{hostRole, []string{"/"}})
	case request.Workloads:
		c.checkGrants(ctx, r, workloadGrants(request.Site.Proxmox)...)
	default:
		c.askHosts(ctx, request.Site.Proxmox.Nodes)
		c.checkGrants(ctx, r, c.siteGrants(ctx, request.Site)...)
	}
	// A token that cannot clone would end all healing.
	for _, ref := range request.Images {
		for _, template := range c.copiesOf(ctx, ref) {
			c.checkGrants(ctx, r, grant{templateRole, []string{"/vms/" + idOf(template)}})
		}
	}
	return credentials, nil
}

func serverOf(request site.LoginRequest) (string, error) {
	own := ""
	if request.Site != nil {
		own = request.Site.Proxmox.URL
	}
	server, err := baseURL(cmp.Or(request.URL, own, request.Getenv(envURL)))
	if err != nil {
		return "", site.Problem{What: err.Error(), Cure: "give --url the address of Proxmox's web page, such as https://pve.example.org:8006"}
	}
	if own != "" && server != own {
		return "", site.Problem{What: "the Site's URL is " + own + ", not " + server, Cure: "leave --url out, or change the Site first"}
	}
	return server, nil
}

// authorityOf keeps the stored one through a rotation.
func authorityOf(request site.LoginRequest, server string) (authority []byte, _ error) {
	if request.Authority == nil {
		if stored, _ := baseURL(string(request.Stored[keyURL])); stored == server {
			return request.Stored[keyRootCA], nil
		}
		return nil, nil
	}
	if authority = site.Certificates(request.Authority); authority == nil {
		return nil, site.Problem{What: "--ca-file holds no certificate in PEM form", Cure: "give it a copy of /etc/pve/pve-root-ca.pem, or leave it out for a publicly trusted server"}
	}
	return authority, nil
}
