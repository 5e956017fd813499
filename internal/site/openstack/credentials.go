package openstack

import (
	"cmp"
	"crypto/x509"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/site"
)

// The keys of a Secret. The provider reads the first two.
const (
	keyClouds    = "clouds.yaml"
	keyAuthority = "cacert"
	keyProject   = "project"

	// cloudName is the one entry of the clouds.yaml that Slipway writes.
	cloudName = "openstack"

	applicationCredential = "v3applicationcredential"
	urlCure               = "write the auth_url of your clouds.yaml, such as https://cloud.example.org:5000/v3"
)

type cloudsFile struct {
	Clouds map[string]cloud `yaml:"clouds"`
}

// cloud is an entry of a clouds.yaml, as far as it bears on logging in.
type cloud struct {
	AuthType string `yaml:"auth_type,omitempty"`
	Auth     auth   `yaml:"auth"`
	Region   string `yaml:"region_name,omitempty"`
	// Interface has the older of its two keys, which is the one that the provider reads.
	Interface     string `yaml:"endpoint_type,omitempty"`
	AuthorityFile string `yaml:"cacert,omitempty"`
	Verify        *bool  `yaml:"verify,omitempty"`
}

type auth struct {
	URL               string `yaml:"auth_url"`
	UserName          string `yaml:"username,omitempty"`
	UserID            string `yaml:"user_id,omitempty"`
	Password          string `yaml:"password,omitempty"`
	UserDomainName    string `yaml:"user_domain_name,omitempty"`
	UserDomainID      string `yaml:"user_domain_id,omitempty"`
	ProjectName       string `yaml:"project_name,omitempty"`
	ProjectID         string `yaml:"project_id,omitempty"`
	ProjectDomainName string `yaml:"project_domain_name,omitempty"`
	ProjectDomainID   string `yaml:"project_domain_id,omitempty"`
	DomainName        string `yaml:"domain_name,omitempty"`
	DomainID          string `yaml:"domain_id,omitempty"`
	CredentialID      string `yaml:"application_credential_id,omitempty"`
	CredentialName    string `yaml:"application_credential_name,omitempty"`
	CredentialSecret  string `yaml:"application_credential_secret,omitempty"`
}

// identityURL spells Keystone's address in one way, with its version.
func identityURL(text string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Hostname() == "" || parsed.User != nil || parsed.RawQuery+parsed.Fragment != "" || len(text) > maxName {
		// It is not repeated, since it may hold a password.
		return "", errors.New("this is not the URL of a Keystone")
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host) + strings.TrimSuffix(strings.TrimRight(parsed.EscapedPath(), "/"), "/v3") + "/v3", nil
}

// isExposed reports whether a valid URL has neither TLS nor loopback.
func isExposed(address string) bool {
	parsed, _ := url.Parse(address)
	host, _ := netip.ParseAddr(parsed.Hostname())
	return parsed.Scheme == "http" && !host.IsLoopback()
}

// normal leaves one spelling of each thing, the one that every client takes.
func (c cloud) normal() (cloud, error) {
	a := &c.Auth
	var err error
	if a.URL, err = identityURL(a.URL); err != nil {
		return c, errors.New("it has no valid auth_url")
	}
	domain := func(id, name *string) {
		if *id+*name == "" {
			*id, *name = a.DomainID, a.DomainName
		}
		if *id != "" || *name == "" {
			*id, *name = cmp.Or(*id, "default"), ""
		}
	}
	domain(&a.UserDomainID, &a.UserDomainName)
	if a.ProjectDomainID+a.ProjectDomainName+a.DomainID+a.DomainName == "" {
		a.ProjectDomainID, a.ProjectDomainName = a.UserDomainID, a.UserDomainName
	}
	domain(&a.ProjectDomainID, &a.ProjectDomainName)
	if a.DomainID, a.DomainName = "", ""; a.UserID != "" {
		a.UserName, a.UserDomainID, a.UserDomainName = "", "", ""
	}
	if a.ProjectID != "" || a.CredentialSecret != "" {
		a.ProjectName, a.ProjectDomainID, a.ProjectDomainName = "", "", ""
	}

	c.AuthorityFile, c.Verify = "", nil
	switch hasUser := a.UserID+a.UserName != ""; {
	case a.CredentialSecret != "" && a.CredentialID != "":
		c.AuthType, c.Auth = applicationCredential, auth{URL: a.URL, CredentialID: a.CredentialID, CredentialSecret: a.CredentialSecret}
	case a.CredentialSecret != "" && a.CredentialName != "" && hasUser:
		c.AuthType, a.Password, a.ProjectID = applicationCredential, "", ""
	case a.Password == "" || !hasUser || a.CredentialSecret != "":
		return c, errors.New("it has neither an application credential nor a user with a password")
	case a.ProjectID+a.ProjectName == "":
		return c, errors.New("it names no project")
	default:
		c.AuthType, a.CredentialID, a.CredentialName = "v3password", "", ""
	}
	return c, nil
}

// cloudOf reads a Secret. Its errors repeat nothing of that.
func cloudOf(secret site.Credentials) (cloud, error) {
	var file cloudsFile
	if yaml.Unmarshal(secret[keyClouds], &file) == nil && len(file.Clouds) == 1 {
		for _, only := range file.Clouds {
			return only.normal()
		}
	}
	return cloud{}, errors.New("it does not hold a clouds.yaml with exactly one cloud")
}

func credentialsOf(c cloud, authority []byte, project string) site.Credentials {
	// It holds only text, so it encodes.
	data, _ := yaml.Marshal(cloudsFile{map[string]cloud{cloudName: c}})
	credentials := site.Credentials{keyClouds: data}
	// An empty one would have the provider's workloads trust nothing.
	if len(authority) > 0 {
		credentials[keyAuthority] = authority
	}
	if project != "" {
		credentials[keyProject] = []byte(project)
	}
	return credentials
}

// Credentials implements site.Provider.
func (Provider) Credentials(at *v1.SiteSpec, secret site.Credentials) (site.Credentials, error) {
	c, err := cloudOf(secret)
	authority := secret[keyAuthority]
	switch {
	case err != nil:
		return nil, err
	case c.Auth.URL != at.OpenStack.AuthURL:
		return nil, errors.New("it was made for another auth_url than the Site's")
	case len(authority) > 0 && !x509.NewCertPool().AppendCertsFromPEM(authority):
		return nil, errors.New("its cacert holds no certificate in PEM form")
	}
	c.Region, c.Interface = cmp.Or(at.OpenStack.Region, c.Region), at.OpenStack.Interface
	// An application credential names no project, so the login has written it down.
	project := cmp.Or(c.Auth.ProjectID, strings.TrimSpace(string(secret[keyProject])))
	if project == "" || c.Region == "" {
		return nil, errors.New("it does not give both its project's ID and its region")
	}
	credentials := credentialsOf(c, authority, "")
	credentials[site.ScopeKey] = []byte(scopeOf(project, c.Region))
	return credentials, nil
}

func scopeOf(project, region string) string { return "project " + project + " in region " + region }
