package controllers

import (
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/slipway-k8s/slipway/internal/metrics"
	"github.com/slipway-k8s/slipway/internal/plane"
)

// serveMetrics does so if the plane was asked to. They name every tenant's clusters, so they take TLS and a token.
func serveMetrics(mgr ctrl.Manager, home plane.Home, config plane.Config) error {
	if !config.Metrics.IsValid() {
		return nil
	}
	stored, err := os.ReadFile(home.PKI(plane.MetricsToken))
	token := strings.TrimSpace(string(stored))
	if err != nil {
		return err
	} else if token == "" {
		return fmt.Errorf("%s is empty; delete it, and a new token is made", home.PKI(plane.MetricsToken))
	}
	pair, err := tls.LoadX509KeyPair(home.PKI(plane.MetricsCertificate), home.PKI(plane.MetricsCertificate))
	if err != nil {
		return err
	}
	server, err := metricsserver.NewServer(metricsserver.Options{
		BindAddress: config.Metrics.String(), SecureServing: true,
		TLSOpts: []func(*tls.Config){func(c *tls.Config) {
			c.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &pair, nil }
		}},
		FilterProvider: func(*rest.Config, *http.Client) (metricsserver.Filter, error) { return requireToken(token), nil },
	}, mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	return errors.Join(ctrlmetrics.Registry.Register(metrics.Plane(home.Status)), mgr.Add(server))
}

func requireToken(token string) metricsserver.Filter {
	return func(_ logr.Logger, next http.Handler) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
				http.Error(w, "send the bearer token that is in pki/"+plane.MetricsToken+" in the plane's folder", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		}), nil
	}
}
