package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	maxFile    = 512 << 10
	sourceCure = "give a clouds.yaml with --from, or set OS_CLOUD, or source the project's openrc file"
)

// LogIn implements site.Cloud.
func (Provider) LogIn(ctx context.Context, r finding.Report, request site.LoginRequest) (site.Credentials, error) {
	own, err := ownURL(request)
	if err != nil {
		return nil, err
	}
	given, err := cloudFrom(request, own)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"", "password", "v3password", applicationCredential}, given.AuthType) {
		// Taken for Keystone's own, a single sign-on's password would be sent to the wrong server.
		return nil, site.Problem{
			What: "the provider cannot log in by auth_type " + finding.Quote(given.AuthType), Cure: "make an application credential, in Horizon or with: openstack application credential create slipway",
		}
	}
	// Horizon's file for a cloud of several regions chooses none.
	given.Region = cmp.Or(given.Region, request.Getenv("OS_REGION_NAME"))
	if err := askForSecret(&given.Auth, request.Ask); err != nil {
		return nil, err
	}
	c, err := given.normal()
	if err != nil {
		return nil, site.Problem{What: "the credentials cannot be used: " + err.Error(), Cure: sourceCure}
	}
	if own != "" && own != c.Auth.URL {
		return nil, site.Problem{What: "the credentials are for " + c.Auth.URL + ", not " + own, Cure: "give those of that cloud, or correct the Site's authURL"}
	}
	if given.Verify != nil && !*given.Verify {
		r.Warn("verify: false is not followed", "give the cloud's authority with --ca-file, if the system does not trust it")
	}
	if isExposed(c.Auth.URL) {
		r.Warn(exposedProblem, exposedCure)
	}
	authority, err := authorityOf(request, given, c.Auth.URL)
	if err != nil {
		return nil, err
	}
	// Whoever runs this may well be outside, where only public endpoints answer.
	if c.Interface = "public"; request.Site != nil {
		c.Region = cmp.Or(request.Site.OpenStack.Region, c.Region)
	}
	connection := connect(credentialsOf(c, authority, "").Login())
	session := connection.open(ctx)
	if session.err != nil {
		return nil, session.err
	}
	if was := string(request.Stored[keyProject]); was != "" && was != session.project.ID {
		return nil, site.Problem{
			What: fmt.Sprintf("the stored credentials are for project %s, and these for %s (%s)", finding.Quote(was), session.project.ID, finding.Quote(session.project.Name)),
			Cure: "clusters cannot follow to another project: give it a Site of its own, or delete the Secret first if no cluster uses it",
		}
	}
	use := purposeAt(request.Site)
	if request.Workloads {
		use = forWorkloads
	}
	session.checkRoles(r, use)
	c.Region, c.Auth = session.region, session.plainest(c.Auth)
	return credentialsOf(c, authority, session.project.ID), nil
}

// ownURL is the Keystone that the Site or the command names, if either does.
func ownURL(request site.LoginRequest) (own string, err error) {
	if request.URL != "" {
		if own, err = identityURL(request.URL); err != nil {
			return "", site.Problem{What: "--url: " + err.Error(), Cure: "leave it out, since the credentials have it"}
		}
	}
	if request.Site == nil {
		return own, nil
	}
	sites := request.Site.OpenStack.AuthURL
	if own != "" && own != sites {
		return "", site.Problem{What: "the Site's authURL is " + sites + ", not " + own, Cure: "leave --url out, or change the Site first"}
	}
	return sites, nil
}

// cloudFrom looks where OpenStack's own client does.
func cloudFrom(request site.LoginRequest, own string) (cloud, error) {
	env, data := request.Getenv, request.Given
	if data == nil && env("OS_CLOUD") == "" && env("OS_AUTH_URL") != "" {
		return cloud{
			AuthType: env("OS_AUTH_TYPE"), AuthorityFile: env("OS_CACERT"),
			Auth: auth{
				URL: env("OS_AUTH_URL"), UserName: env("OS_USERNAME"), UserID: env("OS_USER_ID"), Password: env("OS_PASSWORD"),
				UserDomainName: env("OS_USER_DOMAIN_NAME"), UserDomainID: env("OS_USER_DOMAIN_ID"), DomainName: env("OS_DOMAIN_NAME"), DomainID: env("OS_DOMAIN_ID"),
				ProjectName: cmp.Or(env("OS_PROJECT_NAME"), env("OS_TENANT_NAME")), ProjectID: cmp.Or(env("OS_PROJECT_ID"), env("OS_TENANT_ID")),
				ProjectDomainName: env("OS_PROJECT_DOMAIN_NAME"), ProjectDomainID: env("OS_PROJECT_DOMAIN_ID"),
				CredentialID: env("OS_APPLICATION_CREDENTIAL_ID"), CredentialName: env("OS_APPLICATION_CREDENTIAL_NAME"), CredentialSecret: env("OS_APPLICATION_CREDENTIAL_SECRET"),
			},
		}, nil
	}
	if path := env("OS_CLIENT_CONFIG_FILE"); data == nil && path != "" {
		var err error
		if data, err = readSmall(path); err != nil {
			return cloud{}, site.Problem{What: "the file that OS_CLIENT_CONFIG_FILE names cannot be read, or is over 512 KiB", Cure: sourceCure}
		}
	}
	config := cmp.Or(env("XDG_CONFIG_HOME"), filepath.Join(env("HOME"), ".config"))
	for _, path := range []string{"clouds.yaml", filepath.Join(config, "openstack", "clouds.yaml"), "/etc/openstack/clouds.yaml"} {
		// A file that merely lies about is used only for the cloud that is named.
		if data == nil && env("OS_CLOUD") != "" {
			data, _ = readSmall(path)
		}
	}
	if data == nil {
		return cloud{}, site.Problem{What: "no clouds.yaml was found, and OS_AUTH_URL is not set or is overruled by OS_CLOUD", Cure: sourceCure}
	}
	var file cloudsFile
	if err := yaml.Unmarshal(data, &file); err != nil {
		// The rest of the parser's message may quote a password.
		where := cmp.Or(regexp.MustCompile(`line \d+`).FindString(err.Error()), "its start")
		return cloud{}, site.Problem{What: "the file is not a valid clouds.yaml, near " + where, Cure: "correct it, or download it again; an openrc file is to be sourced"}
	} else if len(file.Clouds) == 0 {
		return cloud{}, site.Problem{What: "the file has nothing under the key clouds", Cure: sourceCure}
	}
	return chooseCloud(file.Clouds, env("OS_CLOUD"), own)
}

func chooseCloud(clouds map[string]cloud, name, own string) (cloud, error) {
	names := slices.Sorted(maps.Keys(clouds))
	if chosen, ok := clouds[name]; ok {
		return chosen, nil
	} else if name != "" {
		return cloud{}, site.Problem{What: "clouds.yaml has no cloud " + finding.Quote(name) + ", which OS_CLOUD names", Cure: finding.Pick(name, names)}
	}
	fitting := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		address, _ := identityURL(clouds[name].Auth.URL)
		return len(names) > 1 && own != "" && address != own
	})
	if len(fitting) != 1 {
		return cloud{}, site.Problem{What: "clouds.yaml has " + finding.Count(len(names), "cloud"), Cure: "set OS_CLOUD to one of: " + finding.Choices(names)}
	}
	return clouds[fitting[0]], nil
}

// askForSecret is for the clouds.yaml that Horizon hands out, which has no password.
func askForSecret(a *auth, ask func(string) (string, error)) (err error) {
	switch {
	case ask == nil || a.Password+a.CredentialSecret != "":
	case a.CredentialID+a.CredentialName != "":
		a.CredentialSecret, err = ask("The application credential's secret")
	default:
		a.Password, err = ask("The password of " + finding.Quote(cmp.Or(a.UserName, a.UserID)))
	}
	return err
}

// authorityOf keeps the stored one through a rotation. Of a file it keeps only the certificates.
func authorityOf(request site.LoginRequest, given cloud, server string) (authority []byte, err error) {
	data, source := request.Authority, "--ca-file"
	if data == nil && given.AuthorityFile != "" {
		path := given.AuthorityFile
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(request.Getenv("HOME"), rest)
		}
		source = "the cacert file " + finding.Quote(path)
		if data, err = readSmall(path); err != nil {
			return nil, site.Problem{What: source + " cannot be read, or is over 512 KiB", Cure: "correct the path, or give the authority with --ca-file"}
		}
	}
	if data == nil {
		if stored, err := cloudOf(request.Stored); err == nil && stored.Auth.URL == server {
			return request.Stored[keyAuthority], nil
		}
		return nil, nil
	}
	if authority = site.Certificates(data); authority == nil {
		return nil, site.Problem{What: source + " holds no certificate in PEM form", Cure: "give the cloud's authority, or none for a publicly trusted cloud"}
	}
	return authority, nil
}

func readSmall(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if len(data) > maxFile {
		return nil, errors.New("it is too large")
	}
	return data, err
}
