package autoscaler

import (
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/slipway-k8s/slipway/api/v1"
	"github.com/slipway-k8s/slipway/internal/names"
)

const (
	policyName    = "slipway-autoscalers"
	accountPrefix = "autoscaler-"
	// userPrefix is in a namespace where no tenant can make a ServiceAccount.
	userPrefix = "system:serviceaccount:" + v1.CredentialsNamespace + ":" + accountPrefix
)

// Account names the ServiceAccount that a cluster's autoscaler acts as. The ID makes
// it unique, and the cluster's name, which comes last, is what the policy goes by.
func Account(clusterName, id string) string { return accountPrefix + id + "." + clusterName }

// User is that account as the API server knows it.
func User(clusterName, id string) string {
	return userPrefix + strings.TrimPrefix(Account(clusterName, id), accountPrefix)
}

// RoleName is that of the Role and of its binding.
func RoleName(id string) string { return "slipway:" + accountPrefix + id }

// Rights returns all that a cluster's autoscaler may do at the manager. It reads no Secret.
func Rights(cluster types.NamespacedName, revision *v1.ClusterRevisionSpec, machineTemplate schema.GroupVersionKind) (*rbacv1.Role, *rbacv1.RoleBinding) {
	var deployments []string
	for _, group := range revision.Cluster.NodeGroups {
		if group.Autoscale != nil {
			deployments = append(deployments, names.Group(cluster.Name, group.Name))
		}
	}
	templates, _ := meta.UnsafeGuessKindToResource(machineTemplate)
	read, core := []string{"get", "list", "watch"}, []string{clusterv1.GroupVersion.Group}
	named := metav1.ObjectMeta{Namespace: cluster.Namespace, Name: RoleName(revision.ID)}
	role := &rbacv1.Role{ObjectMeta: named, Rules: []rbacv1.PolicyRule{
		// It watches these in the whole namespace, and does not start otherwise.
		{Verbs: read, APIGroups: core, Resources: []string{"machinedeployments", "machinepools", "machines", "machinesets"}},
		// A group that is on its way out still has its bounds, and an error about it would halt the others.
		{Verbs: []string{"get"}, APIGroups: core, Resources: []string{"machinedeployments/scale"}},
		{Verbs: read, APIGroups: []string{templates.Group}, Resources: []string{templates.Resource}},
		// Machines' names are not known ahead, so Policy narrows this.
		{Verbs: []string{"update"}, APIGroups: core, Resources: []string{"machines"}},
	}}
	// A rule that names nothing would allow everything.
	if deployments != nil {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			Verbs: []string{"patch", "update"}, APIGroups: core, Resources: []string{"machinedeployments/scale"}, ResourceNames: deployments,
		})
	}
	return role, &rbacv1.RoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: named.Name},
		Subjects: []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: User(cluster.Name, revision.ID)}},
	}
}

// Policy lets any autoscaler do one thing to a Machine: mark or unmark a worker of its own cluster for removal.
func Policy() (*admissionv1.ValidatingAdmissionPolicy, *admissionv1.ValidatingAdmissionPolicyBinding) {
	var same []string
	for _, field := range []string{"spec", "metadata.?labels", "metadata.?ownerReferences", "metadata.?finalizers"} {
		same = append(same, fmt.Sprintf("object.%s == oldObject.%[1]s", field))
	}
	for _, pair := range [][2]string{{"now", "before"}, {"before", "now"}} {
		same = append(same, fmt.Sprintf("variables.%s.all(k, k == %q || k in variables.%s && variables.%[3]s[k] == variables.%[1]s[k])", pair[0], clusterv1.DeleteMachineAnnotation, pair[1]))
	}
	named, forbidden := metav1.ObjectMeta{Name: policyName}, new(metav1.StatusReasonForbidden)
	return &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: named, Spec: admissionv1.ValidatingAdmissionPolicySpec{
			FailurePolicy: new(admissionv1.Fail),
			MatchConstraints: &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
				Operations: []admissionv1.OperationType{admissionv1.Update},
				Rule:       admissionv1.Rule{APIGroups: []string{clusterv1.GroupVersion.Group}, APIVersions: []string{"*"}, Resources: []string{"machines"}},
			}}}},
			MatchConditions: []admissionv1.MatchCondition{{Name: "autoscaler", Expression: fmt.Sprintf("request.userInfo.username.startsWith(%q)", userPrefix)}},
			Variables: []admissionv1.Variable{
				{Name: "now", Expression: "object.metadata.?annotations.orValue({})"}, {Name: "before", Expression: "oldObject.metadata.?annotations.orValue({})"},
			},
			Validations: []admissionv1.Validation{{
				Expression: fmt.Sprintf("request.userInfo.username.split('.', 2)[1] == oldObject.spec.clusterName && %q in oldObject.metadata.?labels.orValue({})", v1.LabelNodeGroup),
				Message:    "an autoscaler may change only the workers of its own cluster", Reason: forbidden,
			}, {
				Expression: strings.Join(same, " && "),
				Message:    "an autoscaler may only mark a machine for removal", Reason: forbidden,
			}},
		}}, &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: named, Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: policyName, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
		}}
}
