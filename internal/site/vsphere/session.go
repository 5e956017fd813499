package vsphere

import (
	"context"
	"crypto/tls"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	callTimeout = 10 * time.Second
	// callsAtOnce spares a small server.
	callsAtOnce = 16
	// maxReply is many times a page of the inventory.
	maxReply = 32 << 20
	// idleLogout is there because a vCenter has only so many sessions, and keeps an abandoned one for half an hour.
	idleLogout = 2 * time.Second
)

// session is a login to a vCenter.
type session struct {
	*vim25.Client
	user types.UserSession
}

// door logs in when a call needs it, and out when none has for a while.
type door struct {
	login site.Login
	slots chan struct{}

	mutex   sync.Mutex
	current *session
	users   int
	idle    *time.Timer
	// refusal is kept, since repeating a wrong password locks the account.
	refusal     error
	credentials site.Credentials
}

// use runs some calls. Its error is a site.Problem, unless the credentials could not be read.
func (d *door) use(ctx context.Context, calls func(*session) error) error {
	s, err := d.enter(ctx)
	if err != nil {
		return err
	}
	defer d.leave()
	if err := calls(s); err != nil {
		return explain(d.credentials, err)
	}
	return nil
}

func (d *door) enter(ctx context.Context) (*session, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.credentials == nil && d.refusal == nil {
		d.credentials, d.refusal = d.login(ctx)
	}
	if d.current == nil && d.refusal == nil {
		var err error
		if d.current, err = d.logIn(ctx); err != nil {
			d.refusal = explain(d.credentials, err)
		}
	}
	if d.refusal == nil {
		d.users++
	}
	return d.current, d.refusal
}

func (d *door) leave() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.idle != nil {
		d.idle.Stop()
	}
	if d.users--; d.users == 0 {
		d.idle = time.AfterFunc(idleLogout, d.close)
	}
}

// close logs out, unless a call is under way.
func (d *door) close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if s := d.current; s != nil && d.users == 0 {
		// If this fails, the session expires.
		_, _ = methods.Logout(context.Background(), s, &types.Logout{This: *s.ServiceContent.SessionManager})
		d.current = nil
	}
}

// logIn takes the server from the credentials and never from a Site, so they go nowhere else.
func (d *door) logIn(ctx context.Context) (*session, error) {
	server := string(d.credentials[KeyServer])
	calls := paced{soapClient(server, trustAsProvider(server, string(d.credentials[KeyThumbprint]))), d.slots}
	content, err := methods.GetServiceContent(ctx, calls)
	if err != nil {
		return nil, err
	}
	if content.About.ApiType != "VirtualCenter" || content.SessionManager == nil || content.ViewManager == nil || content.AuthorizationManager == nil || content.TaskManager == nil {
		return nil, site.Problem{What: server + " is no vCenter, but " + site.Said(content.About.Name), Cure: "name the vCenter that manages it, since a host alone cannot clone"}
	}
	reply, err := methods.Login(ctx, calls, &types.Login{
		This: *content.SessionManager, UserName: string(d.credentials[KeyUsername]), Password: string(d.credentials[KeyPassword]), Locale: "en_US",
	})
	if err != nil {
		return nil, err
	}
	return &session{Client: &vim25.Client{Client: calls.Client, ServiceContent: content, RoundTripper: calls}, user: reply.Returnval}, nil
}

// soapClient has a transport of its own, since the library's shakes hands with no time limit.
func soapClient(server string, trust *tls.Config) *soap.Client {
	client := soap.NewClient(sdkURL(server), false)
	client.Namespace, client.Version, client.UserAgent = "urn:"+vim25.Namespace, vim25.Version, "slipway"
	client.Transport = site.Bounded{Bytes: maxReply, RoundTripper: &http.Transport{
		TLSClientConfig: trust, TLSHandshakeTimeout: callTimeout, IdleConnTimeout: time.Second, MaxIdleConnsPerHost: callsAtOnce,
	}}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client
}

// paced gives each call its turn and its time limit.
type paced struct {
	*soap.Client
	slots chan struct{}
}

// RoundTrip implements soap.RoundTripper.
func (p paced) RoundTrip(ctx context.Context, request, reply soap.HasFault) error {
	p.slots <- struct{}{}
	defer func() { <-p.slots }()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := p.Client.RoundTrip(ctx, request, reply); err != nil {
		return err
	}
	// The library takes an envelope with nothing in it for an answer, and then crashes on it.
	if reflect.ValueOf(reply).Elem().FieldByName("Res").IsNil() {
		return errNotVCenter
	}
	return nil
}
