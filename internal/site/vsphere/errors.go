package vsphere

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/slipway-k8s/slipway/internal/finding"
	"github.com/slipway-k8s/slipway/internal/site"
)

// The stages of getting in, as errors name them.
const (
	stageReach = "cannot reach"
	stageTrust = "cannot trust"
	stageLogIn = "cannot log in to"
)

var errNotVCenter = errors.New("an empty answer")

func failure(stage, server, why, cure string) site.Problem {
	return site.Problem{What: fmt.Sprintf("%s %s: %s", stage, server, why), Cure: cure}
}

// explain says at which stage a call failed, and what to do.
func explain(credentials site.Credentials, err error) site.Problem {
	const reachCure = "check the address, and that the vCenter is up and no firewall is in the way"
	server, user := string(credentials[KeyServer]), finding.Printable(string(credentials[KeyUsername]))
	problem, isProblem := errors.AsType[site.Problem](err)
	untrusted, isUntrusted := errors.AsType[untrustedError](err)
	transport, unanswered := errors.AsType[*url.Error](err)
	var denied *types.NoPermission
	_, isDenied := fault.As(err, &denied)
	switch {
	case isProblem:
		return problem
	case errors.Is(err, context.DeadlineExceeded):
		return failure(stageReach, server, "no answer in time", reachCure)
	case isUntrusted:
		return untrusted.problem(server, string(credentials[KeyThumbprint]))
	case unanswered:
		return failure(stageReach, server, site.Steady(transport.Err), reachCure)
	case fault.Is(err, &types.InvalidLogin{}):
		return failure(stageLogIn, server, "it rejects the user "+user,
			`check the password and the user's domain, and that the account is neither locked nor expired; then run "slipway site login"`)
	case isDenied:
		return site.Problem{
			What: fmt.Sprintf("the vCenter refuses %s, who lacks %s", user, finding.Printable(cmp.Or(denied.PrivilegeId, "a privilege"))),
			Cure: "as an administrator, run: " + grantCommand(string(credentials[KeyUsername]), "ReadOnly", "/DATACENTER"),
		}
	case soap.IsSoapFault(err):
		said := soap.ToSoapFault(err)
		message := cmp.Or(said.String, faultName(said.Detail.Fault))
		// A fault may quote the request.
		if password := string(credentials[KeyPassword]); password != "" {
			message = strings.ReplaceAll(message, password, "...")
		}
		return site.Problem{What: "the vCenter answers " + site.Said(message), Cure: "look at its health, and try again"}
	}
	return failure(stageReach, server, "the answer is not a vCenter's", serverCure)
}

// problem is given the thumbprint that was trusted so far, if any.
func (e untrustedError) problem(server, trusted string) site.Problem {
	presented := e.presented.thumbprint()
	cure := fmt.Sprintf(`compare that with what the vCenter itself shows, and give "slipway site login" --thumbprint %s, or the authority with --ca-file`, presented)
	switch {
	case !soap.IsCertificateUntrusted(e.why):
		// The error of an expired one has the time in it, which would change a status at each try.
		return failure(stageTrust, server, fmt.Sprintf("its certificate, which is for %s to %s, is not valid",
			e.presented[0].NotBefore.Format(time.DateOnly), e.presented[0].NotAfter.Format(time.DateOnly)), "renew it, since the provider takes no such certificate")
	case trusted != "":
		return failure(stageTrust, server, fmt.Sprintf("its certificate has changed from %s to %s", trusted, presented), cure+"; that replaces no machine")
	}
	return failure(stageTrust, server, "no known authority vouches for its certificate, whose fingerprint is "+presented, cure)
}

// faultName is the API's own, such as NoDiskSpace.
func faultName(fault any) string {
	if fault == nil {
		return "an unknown fault"
	}
	return reflect.Indirect(reflect.ValueOf(fault)).Type().Name()
}
