package spec

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/apis/audit"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/apiserver/pkg/apis/audit/validation"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/finding"
)

const (
	maxAuditMiB     = 10 << 10
	maxAuditBackups = 1000
	maxAuditDays    = 3650
)

// AuditMiB returns a size in the unit of the API server's flag, or 0 for what is not a size.
func AuditMiB(size string) int64 {
	quantity, _ := ParseSize(size)
	return quantity.Value() >> 20
}

func validateAudit(r finding.Report, log *v1.Audit) {
	if log == nil {
		return
	}
	if size := AuditMiB(log.MaxSize); log.MaxSize != "" && (size < 1 || size > maxAuditMiB) {
		r.Field("maxSize").Error(finding.Quote(log.MaxSize)+" is not a size for a log", "give one from 1Mi to 10Gi, with its unit")
	}
	// To the API server 0 means no limit, and so in the end a full disk under etcd.
	within := func(field string, value *int32, limit int32) {
		if value != nil && (*value < 1 || *value > limit) {
			r.Field(field).Error(fmt.Sprintf("%d is out of range", *value), fmt.Sprintf("use 1 to %d", limit))
		}
	}
	within("maxBackups", log.MaxBackups, maxAuditBackups)
	within("maxAgeDays", log.MaxAgeDays, maxAuditDays)
	if log.Policy == "" || !validateLength(r.Field("policy"), "the policy", len(log.Policy), maxFileBytes, "it") {
		return
	}
	if _, err := ReadAuditPolicy(log.Policy); err != nil {
		r.Field("policy").Error("the API server could not use this policy: "+finding.Printable(fmt.Sprintf("%.300s", err)),
			"give a document of kind Policy and apiVersion audit.k8s.io/v1, with at least one rule")
	}
}

// ReadAuditPolicy reads a policy with the API server's own types and rules.
func ReadAuditPolicy(text string) (*audit.Policy, error) {
	scheme, policy := runtime.NewScheme(), &audit.Policy{}
	if err := errors.Join(audit.AddToScheme(scheme), auditv1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	switch _, kind, err := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDecoder().Decode([]byte(text), nil, policy); {
	case runtime.IsNotRegisteredError(err), err == nil && *kind != auditv1.SchemeGroupVersion.WithKind("Policy"):
		return nil, errors.New("it is of another kind or version")
	case err != nil:
		return nil, err
	case len(policy.Rules) == 0:
		return nil, errors.New("it has no rules")
	}
	return policy, validation.ValidatePolicy(policy).ToAggregate()
}
