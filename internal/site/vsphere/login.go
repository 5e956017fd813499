package vsphere

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// LogIn implements site.Cloud.
func (Provider) LogIn(ctx context.Context, r finding.Report, request site.LoginRequest) (site.Credentials, error) {
	given := variables(request.Getenv)
	if request.Given != nil {
		given = readVariables(request.Given)
	}
	server, inURL, err := loginServer(request, given)
	if err != nil {
		return nil, err
	}
	// Nobody is asked for a password before the server has earned it.
	thumbprint, authority, err := establishTrust(ctx, r, request, given, server)
	if err != nil {
		return nil, err
	}
	user, password, err := loginUser(request, given, inURL)
	if err != nil {
		return nil, err
	}
	if err := checkDriverUser(user); err != nil && request.Workloads {
		return nil, site.Problem{What: err.Error(), Cure: "give the name with its domain, such as slipway-workloads@vsphere.local"}
	}
	credentials := credentialsOf(server, user, password, thumbprint, authority)
	c := connect(credentials.Login())
	defer c.close()
	if err := c.Reach(ctx); err != nil {
		return nil, err
	}
	in := c.inventory(ctx)
	if request.Site == nil {
		if len(in.ofType("Datacenter")) == 0 {
			r.Error(in.user+" sees no datacenter", "as an administrator, run: "+grantCommand(in.user, "ReadOnly", "/DATACENTER"))
		}
		return credentials, nil
	}
	// A misspelt name is the Site's mistake, and no reason to keep a password that has stopped working.
	var doubts finding.List
	if settings := request.Site.VSphere; in.checkDatacenter(r, settings) {
		wanted := machineRole
		if request.Workloads {
			wanted = workloadRole
			c.checkGrants(ctx, r, searchRole, in.root)
		}
		c.checkGrants(ctx, r, wanted, in.resolveSite(doubts.About(v1.ObjectRef{}), request.Site)...)
		// A user who cannot clone would end all healing.
		for _, ref := range request.Images {
			c.checkGrants(ctx, r, templateRole, in.find(settings, templateKind, ref)...)
		}
	}
	for _, doubt := range doubts {
		r.Warn(doubt.Problem, doubt.Cure)
	}
	return credentials, nil
}

func loginServer(request site.LoginRequest, given variables) (server string, user *url.Userinfo, err error) {
	own := ""
	if request.Site != nil {
		own = request.Site.VSphere.Server
	}
	// The variables' password is for their own server, so that is held to the Site's too.
	named := given.first("GOVC_URL", "VSPHERE_SERVER", "server")
	if request.URL != "" {
		server, err = serverOf(request.URL)
	} else {
		server, user, err = parseServer(cmp.Or(named, own))
	}
	switch {
	case err != nil:
		return "", nil, site.Problem{What: err.Error(), Cure: "give --url the vCenter's host name alone, such as vcenter.example.org"}
	case own != "" && server != own:
		return "", nil, site.Problem{What: "the Site's server is " + own + ", not " + server, Cure: "leave --url and GOVC_URL out, or change the Site first"}
	}
	return server, user, nil
}

func loginUser(request site.LoginRequest, given variables, inURL *url.Userinfo) (user, password string, err error) {
	password, _ = inURL.Password()
	user = cmp.Or(given.first("GOVC_USERNAME", "VSPHERE_USERNAME", "username"), inURL.Username())
	password = cmp.Or(given.first("GOVC_PASSWORD", "VSPHERE_PASSWORD", "password"), password)
	if request.Ask != nil && request.Given == nil {
		if user == "" {
			user, err = request.Ask("User, such as slipway@vsphere.local")
		}
		if password == "" && err == nil {
			password, err = request.Ask("Password")
		}
	}
	user = strings.TrimSpace(user)
	if err := cmp.Or(err, checkLogin(user, password)); err != nil {
		return "", "", site.Problem{What: err.Error(), Cure: "set GOVC_USERNAME and GOVC_PASSWORD, in the environment or in the file of --from"}
	}
	return user, password, nil
}
