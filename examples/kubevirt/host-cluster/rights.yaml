# The account of a Site's kubeconfig. Its token is in the Secret slipway-token.
apiVersion: v1
kind: Namespace
metadata: {name: machines}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: slipway, namespace: machines}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: slipway-token
  namespace: machines
  annotations: {kubernetes.io/service-account.name: slipway}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: slipway, namespace: machines}
rules:
  - {apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [get, list, create, update, patch, delete]}
  - {apiGroups: [kubevirt.io], resources: [virtualmachineinstances], verbs: [get, list, delete]}
  - {apiGroups: [cdi.kubevirt.io], resources: [datavolumes], verbs: [get, list]}
  - {apiGroups: [k8s.cni.cncf.io], resources: [network-attachment-definitions], verbs: [list]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, create, update, delete]}
  - {apiGroups: [""], resources: [services], verbs: [get, list, create, delete]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: slipway, namespace: machines}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: slipway}
subjects: [{kind: ServiceAccount, name: slipway, namespace: machines}]
---
# Only the checks need these. Without them they say "not checked".
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: slipway-checks}
rules:
  - {apiGroups: [kubevirt.io], resources: [kubevirts], verbs: [list]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list]}
  - {apiGroups: [networking.k8s.io], resources: [servicecidrs], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces, nodes], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: slipway-checks}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slipway-checks}
subjects: [{kind: ServiceAccount, name: slipway, namespace: machines}]
