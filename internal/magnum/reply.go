package magnum

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/magnum/wire"
	"github.com/slipway-k8s/slipway/internal/site"
	"github.com/slipway-k8s/slipway/internal/site/openstack"
)

const (
	requestIDHeader = "X-Openstack-Request-Id"
	// maxShown keeps an error to what a terminal can show.
	maxShown = 5
)

func reply(w http.ResponseWriter, status int, body any) {
	if body == nil {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// The client's going away is its own affair.
	_ = json.NewEncoder(w).Encode(body)
}

func (a *api) fail(w http.ResponseWriter, r *http.Request, err error) {
	if unsupported, ok := errors.AsType[wire.UnsupportedVersionError](err); ok {
		reply(w, http.StatusNotAcceptable, unsupported.Body())
		return
	}
	id := w.Header().Get(requestIDHeader)
	failure, isForCaller := errors.AsType[*wire.Error](err)
	problem, isClouds := errors.AsType[site.Problem](err)
	switch {
	case isForCaller:
	case isClouds && errors.Is(err, openstack.ErrRefused):
		failure = &wire.Error{Status: http.StatusForbidden, Detail: problem.What + "; " + problem.Cure}
	case isClouds:
		failure = &wire.Error{Status: http.StatusServiceUnavailable, Detail: problem.What + "; try again later"}
	case apierrors.IsInvalid(err):
		failure = &wire.Error{Status: http.StatusBadRequest, Detail: withoutWebhook(err.Error())}
	case apierrors.IsConflict(err):
		failure = &wire.Error{Status: http.StatusConflict, Detail: "Others keep changing it; try again"}
	default:
		// It may name the manager's insides.
		ctrl.Log.Error(err, "A Magnum request failed", "request", id, "method", r.Method, "path", r.URL.Path)
		failure = &wire.Error{Status: http.StatusServiceUnavailable, Detail: "The manager could not do this; try again later, or give its operator the request's ID"}
	}
	if failure.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf("Keystone uri=%q", a.keystone.URL()))
	}
	reply(w, failure.Status, failure.Body(id))
}

func withoutWebhook(message string) string {
	_, reason, _ := strings.Cut(message, "denied the request: ")
	return cmp.Or(reason, message)
}

// refusal turns errors among findings into the request's. It fails later if only checks that could not run stand in the way.
func refusal(findings finding.List) error {
	refusing := findings.Errors()
	if len(refusing) == 0 {
		return nil
	}
	status := http.StatusBadRequest
	if len(refusing.Unchecked()) == len(refusing) {
		status = http.StatusServiceUnavailable
	}
	var sentences []string
	for _, f := range refusing[:min(len(refusing), maxShown)] {
		sentences = append(sentences, finding.Sentence(f))
	}
	return wire.Errorf(status, "%s", strings.Join(slices.Compact(sentences), ". "))
}

// judgement gathers what is wrong with one request.
type judgement struct{ finding.List }

func (j *judgement) of(field string) finding.Report { return j.About(v1.ObjectRef{}).Field(field) }

// verdict does not let a request pass on a reference that could not be looked up.
func (j *judgement) verdict() error {
	if unchecked := j.Unchecked(); unchecked != nil && !j.Refused() {
		return wire.Errorf(http.StatusServiceUnavailable, "%s; try again later", unchecked[0].Problem)
	}
	return refusal(j.List)
}

func (j *judgement) warnings() (problems []string) {
	for _, f := range j.List[:min(len(j.List), maxShown)] {
		problems = append(problems, f.Problem)
	}
	return problems
}
