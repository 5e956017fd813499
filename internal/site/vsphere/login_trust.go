package vsphere

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

const maxTrustFile = 512 << 10

// establishTrust returns the thumbprint of the server's certificate, once something has vouched for that,
// and the authority that did, if any. What the person gives must fit; what is stored may be out of date.
func establishTrust(ctx context.Context, r finding.Report, request site.LoginRequest, given variables, server string) (thumbprint string, authority []byte, err error) {
	wanted, badThumbprint := givenThumbprint(request, given, server)
	authority, err = givenAuthority(request, given)
	if err := cmp.Or(badThumbprint, err); err != nil {
		return "", nil, err
	}
	presented, err := certificatesOf(ctx, server)
	if err != nil {
		return "", nil, err
	}
	var before string
	if stored, _ := serverOf(string(request.Stored[KeyServer])); stored == server {
		before, _ = parseThumbprint(string(request.Stored[KeyThumbprint]))
		if kept := site.Certificates(request.Stored[KeyCA]); authority == nil && kept != nil && presented.verify(server, kept) == nil {
			authority = kept
		}
	}
	thumbprint = presented.thumbprint()
	verdict := presented.verify(server, authority)
	untrusted := untrustedError{presented, verdict}
	switch {
	case verdict != nil && !soap.IsCertificateUntrusted(verdict):
		return "", nil, untrusted.problem(server, before)
	case wanted != "" && !presented.has(wanted):
		return "", nil, failure(stageTrust, server, fmt.Sprintf("its certificate has the fingerprint %s, and the one given is %s", thumbprint, wanted),
			"find out why they differ; if the certificate was renewed, give --thumbprint the new one")
	case verdict != nil && authority != nil:
		return "", nil, failure(stageTrust, server, verdict.Error(), "give the authority that signed it and use a name that it has, or give only its --thumbprint")
	case verdict == nil || wanted != "" || presented.has(before):
	case request.Confirm == nil:
		return "", nil, untrusted.problem(server, before)
	default:
		question := fmt.Sprintf("trust %s by a certificate with the SHA-256 fingerprint\n  %s\n", server, thumbprint)
		if before != "" {
			question += fmt.Sprintf("in place of\n  %s\n", before)
		}
		if err := request.Confirm(question + "and send it the password"); err != nil {
			return "", nil, err
		}
	}
	if before != "" && !presented.has(before) {
		cure := "clusters follow their Secret, and no machine is replaced"
		if !request.Workloads {
			cure += "; log in with --workloads too, since the drivers inside clusters have their own"
		}
		r.Warn(fmt.Sprintf("the certificate of %s has changed from %s to %s", server, before, thumbprint), cure)
	}
	return thumbprint, authority, nil
}

// certificatesOf breaks off the handshake once it has seen them.
func certificatesOf(ctx context.Context, server string) (chain, error) {
	look := verifyingWith(func(presented chain) error { return untrustedError{presented, errors.New("only looking")} })
	_, err := methods.GetServiceContent(ctx, paced{soapClient(server, look), make(chan struct{}, 1)})
	if seen, ok := errors.AsType[untrustedError](err); ok {
		return seen.presented, nil
	}
	return nil, explain(site.Credentials{KeyServer: []byte(server)}, err)
}

func givenThumbprint(request site.LoginRequest, given variables, server string) (string, error) {
	text := cmp.Or(request.Thumbprint, given.first("VSPHERE_TLS_THUMBPRINT", "thumbprint"))
	if text == "" {
		known, err := readFiles(given, "GOVC_TLS_KNOWN_HOSTS")
		if err != nil {
			return "", err
		}
		for line := range strings.Lines(string(known)) {
			if host, rest, _ := strings.Cut(line, " "); strings.TrimSuffix(strings.ToLower(host), ":443") == server {
				text = rest
			}
		}
	}
	// "govc about.cert -thumbprint" puts the host first.
	text = strings.TrimPrefix(strings.TrimPrefix(text, server+":443 "), server+" ")
	thumbprint, err := parseThumbprint(text)
	if err != nil {
		return "", site.Problem{What: err.Error(), Cure: "give the one that the vCenter shows for its machine SSL certificate"}
	}
	return thumbprint, nil
}

func givenAuthority(request site.LoginRequest, given variables) (authority []byte, err error) {
	file, source := request.Authority, "--ca-file"
	if file == nil {
		source = "GOVC_TLS_CA_CERTS"
		if file, err = readFiles(given, source); file == nil {
			return nil, err
		}
	}
	if authority = site.Certificates(file); authority == nil {
		return nil, site.Problem{What: source + " holds no certificate in PEM form", Cure: "give it a file from the vCenter's /certs/download.zip, or leave it out"}
	}
	return authority, nil
}

// readFiles joins the files that one of govc's variables lists.
func readFiles(given variables, name string) (joined []byte, _ error) {
	for _, path := range filepath.SplitList(given(name)) {
		data, err := readFile(path)
		if joined = append(append(joined, data...), '\n'); err == nil && len(joined) > maxTrustFile {
			err = fmt.Errorf("it is over %d KiB", maxTrustFile>>10)
		}
		if err != nil {
			return nil, site.Problem{What: fmt.Sprintf("cannot read the file of %s: %v", name, err), Cure: "correct it, or leave it out"}
		}
	}
	return joined, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxTrustFile))
}
