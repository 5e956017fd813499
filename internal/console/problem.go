package console

import (
	"errors"
	"net/http"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/slipway-k8s/slipway/internal/operate"
)

// problem is why a request was not done, as a page says it.
type problem struct {
	Status              int
	Title, Detail, Cure string
}

func (p *problem) Error() string { return p.Title }

var errNoPage = &problem{Status: http.StatusNotFound, Title: "There is no such page"}

func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	p := &problem{Status: http.StatusBadGateway, Title: "That did not work", Detail: err.Error()}
	switch {
	case errors.Is(err, operate.ErrOvertaken):
		p.Status, p.Title, p.Detail, p.Cure = http.StatusConflict, "Someone else has just edited the cluster", "", "Nothing was stored. Show the plan again."
	case errors.As(err, new(operate.RefusalError)), apierrors.IsInvalid(err):
		p.Status, p.Title = http.StatusUnprocessableEntity, "Refused; nothing was changed"
	case errors.As(err, new(operate.MissingError)):
		p.Status, p.Title = http.StatusNotFound, "Not found"
	case apierrors.IsForbidden(err):
		p.Status, p.Title, p.Cure = http.StatusForbidden, "You may not do this", "The console has only the rights of your kubeconfig. The manager's operator can issue one with more."
	case apierrors.IsUnauthorized(err):
		p.Status, p.Title, p.Cure = http.StatusForbidden, "Your credential has expired, or was revoked", "Get a new kubeconfig, and start the console again."
	case errors.As(err, new(*url.Error)):
		p.Title, p.Cure = "The manager does not answer", `Clusters keep running. On its host, "slipway status" says why.`
	}
	return p
}

// unlessForbidden is for what a page can do without. It reports whether the user may read it.
func unlessForbidden(err error) (allowed bool, _ error) {
	if apierrors.IsForbidden(err) {
		return false, nil
	}
	return true, err
}
