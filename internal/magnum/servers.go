package magnum

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/spec"
)

const (
	followEvery = time.Second
	// reloadEvery is how soon a new certificate or login is taken up.
	reloadEvery = 15 * time.Second

	maxConnections = 1024
	maxHeaderBytes = 32 << 10
	headerTimeout  = 5 * time.Second
	readTimeout    = 10 * time.Second
	// workTimeout leaves a plan time to ask the cloud, and to fetch charts.
	workTimeout = 3 * time.Minute
)

// servers keeps one for each Site that asks for it.
type servers struct {
	store
	events  events.EventRecorder
	running map[string]*server
}

type server struct {
	http    *http.Server
	address string
	secure  bool

	api         atomic.Pointer[api]
	certificate atomic.Pointer[tls.Certificate]

	generation int64
	loaded     time.Time
	problem    string
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*servers) NeedLeaderElection() bool { return false }

// Start implements manager.Runnable.
func (s *servers) Start(ctx context.Context) error {
	s.running = map[string]*server{}
	wait.UntilWithContext(ctx, s.follow, followEvery)
	for _, running := range s.running {
		running.stop()
	}
	return nil
}

func (s *servers) follow(ctx context.Context) {
	var sites v1.SiteList
	if s.client.List(ctx, &sites, client.UnsafeDisableDeepCopy) != nil {
		return
	}
	sites.Items = slices.DeleteFunc(sites.Items, func(at v1.Site) bool { return at.Spec.Magnum == nil })
	for name, running := range s.running {
		if !slices.ContainsFunc(sites.Items, func(at v1.Site) bool { return at.Name == name }) {
			running.stop()
			delete(s.running, name)
		}
	}
	for _, at := range sites.Items {
		running := cmp.Or(s.running[at.Name], &server{})
		if s.running[at.Name] = running; running.generation == at.Generation && time.Since(running.loaded) < reloadEvery {
			continue
		}
		if err := running.load(ctx, s.store, &at); err == nil {
			running.generation, running.loaded, running.problem = at.Generation, time.Now(), ""
		} else if err.Error() != running.problem && ctx.Err() == nil {
			running.problem = err.Error()
			ctrl.Log.Error(err, "The Magnum API cannot take up its settings", "site", at.Name)
			s.events.Eventf(&at, nil, corev1.EventTypeWarning, "MagnumNotServed", "Serve", "%.900s", running.problem)
		}
	}
}

// load leaves the last good settings in force if it fails.
func (s *server) load(ctx context.Context, from store, at *v1.Site) error {
	settings := spec.DefaultMagnum(*at.Spec.Magnum)
	login, err := from.siteLogin(ctx, at)
	if err != nil {
		return err
	}
	if settings.TLSSecret != "" {
		pair, err := from.secret(ctx, v1.CredentialsNamespace, settings.TLSSecret)
		certificate, parseErr := tls.X509KeyPair(pair[corev1.TLSCertKey], pair[corev1.TLSPrivateKeyKey])
		if err := cmp.Or(err, parseErr); err != nil {
			return fmt.Errorf("reading Secret %s: %w; make it with: kubectl create secret tls -n %s", settings.TLSSecret, err, v1.CredentialsNamespace)
		}
		s.certificate.Store(&certificate)
	}
	if known := s.api.Load(); known == nil || !reflect.DeepEqual(known.settings, settings) || !reflect.DeepEqual(known.login, login) {
		next, err := newAPI(from, at.Name, settings, login)
		if err != nil {
			return err
		}
		s.api.Store(next)
	}
	return s.listen(ctx, settings.Listen, settings.TLSSecret != "")
}

func (s *server) listen(ctx context.Context, address string, secure bool) error {
	if s.http != nil && s.address == address && s.secure == secure {
		return nil
	}
	s.stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w; free the address, or change magnum.listen", err)
	}
	if listener = netutil.LimitListener(listener, maxConnections); secure {
		listener = tls.NewListener(listener, &tls.Config{
			MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil },
		})
	}
	s.address, s.secure = address, secure
	s.http = newHTTPServer(func(w http.ResponseWriter, r *http.Request) { s.api.Load().ServeHTTP(w, r) })
	go s.http.Serve(listener) //nolint:errcheck // It ends only when it is stopped.
	return nil
}

func newHTTPServer(handler http.HandlerFunc) *http.Server {
	return &http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaderBytes, ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: workTimeout + readTimeout, IdleTimeout: time.Minute,
	}
}

// stop gives requests a moment, since one that is cut off may leave a credential behind.
func (s *server) stop() {
	if s.http != nil {
		ctx, cancel := context.WithTimeout(context.Background(), headerTimeout)
		defer cancel()
		if s.http.Shutdown(ctx) != nil {
			_ = s.http.Close()
		}
		s.http = nil
	}
}
