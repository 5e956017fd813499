package metal3

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"path"
	"syscall"
	"time"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

const probeTimeout = 10 * time.Second

// CheckImage implements site.Connection. It downloads nothing: Ironic holds the file to its checksum before a host boots it.
func (*connection) CheckImage(ctx context.Context, r finding.Report, at *v1.SiteSpec, image v1.NodeImageSpec) {
	file := path.Base(image.Source.URL)
	switch status, err := probe(ctx, image.Source.URL, at.CABundle); {
	case status == http.StatusNotFound, status == http.StatusGone:
		r.Error("there is no file at "+image.Source.URL, "put it there, or declare the image under another name with the right URL")
	case err != nil:
		r.Warn(site.NotChecked("the image's URL", site.Problem{What: "the manager gets no answer from it", Cure: "see that hosts and Ironic do"}))
	case status != http.StatusOK:
		r.Warn(site.NotChecked("the image's URL", site.Problem{What: fmt.Sprintf("its server answers HEAD with %d", status), Cure: "see that hosts and Ironic can download it"}))
	}
	site.CheckMarks(r, file, "kube-v"+image.Version+" to its name", []site.Mark{{Kind: "file name", Text: file}, {Kind: "ref", Text: image.Ref}}, image)
}

// probe returns only a status, since whoever may plan can name any URL.
func probe(ctx context.Context, url, authorities string) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
	if err != nil {
		return 0, err
	}
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if parsed, err := netip.ParseAddrPort(address); err != nil || parsed.Addr().Unmap().IsLinkLocalUnicast() {
			return errors.New("a link-local address serves no image")
		}
		return nil
	}}
	client := http.Client{Timeout: probeTimeout, Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{RootCAs: site.Roots([]byte(authorities))},
	}}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}
