apiVersion: v1
kind: ServiceAccount
metadata: {name: slipway, namespace: slipway-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "slipway:manager"}
rules:
  # Its own kinds, and those of Cluster API and the providers.
  - apiGroups:
      - slipway.dev
      - cluster.x-k8s.io
      - bootstrap.cluster.x-k8s.io
      - controlplane.cluster.x-k8s.io
      - infrastructure.cluster.x-k8s.io
      - ipam.cluster.x-k8s.io
      - clusterctl.cluster.x-k8s.io
    resources: ["*"]
    verbs: [get, list, watch, create, update, patch, delete]
  # Backups and journals read the providers' other groups too.
  - apiGroups:
      - addons.cluster.x-k8s.io
      - operator.cluster.x-k8s.io
      - runtime.cluster.x-k8s.io
      - vmware.infrastructure.cluster.x-k8s.io
      - openstack.k-orc.cloud
      - metal.sidero.dev
    resources: ["*"]
    verbs: [list]
  # Each cluster's keys, and the lock on its first machine, are in its tenant's namespace.
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create, patch, delete]}
  # The Magnum API makes one for each project.
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch, create, patch]}
  # The agents of "slipway api-proxy".
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [get, list, watch, create, patch]}
  # It installs its own CRDs, webhooks and policy, and may write no others.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [create, patch]
    resourceNames:
      - backupschedules.slipway.dev
      - clusteraccesses.slipway.dev
      - clusteraddons.slipway.dev
      - clusterplans.slipway.dev
      - clusterrevisions.slipway.dev
      - clusters.cluster.x-k8s.io
      - clustertemplates.slipway.dev
      - ipaddressclaims.ipam.cluster.x-k8s.io
      - ipaddresses.ipam.cluster.x-k8s.io
      - kubeadmconfigs.bootstrap.cluster.x-k8s.io
      - kubeadmconfigtemplates.bootstrap.cluster.x-k8s.io
      - kubeadmcontrolplanes.controlplane.cluster.x-k8s.io
      - localclusters.infrastructure.cluster.x-k8s.io
      - localmachines.infrastructure.cluster.x-k8s.io
      - localmachinetemplates.infrastructure.cluster.x-k8s.io
      - machinedeployments.cluster.x-k8s.io
      - machinedrainrules.cluster.x-k8s.io
      - machinehealthchecks.cluster.x-k8s.io
      - machines.cluster.x-k8s.io
      - machinesets.cluster.x-k8s.io
      - managedclusters.slipway.dev
      - nodeimages.slipway.dev
      - sites.slipway.dev
      - stacks.slipway.dev
      - tenantaccesses.slipway.dev
      - providers.clusterctl.cluster.x-k8s.io
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [create, patch]
    resourceNames: [slipway, slipway-access, slipway-cluster-api]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [create, patch]
    resourceNames: [slipway-autoscalers]
  # Tenants' credentials and autoscalers' rights. Without escalate and bind, it can grant only what it holds.
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [create, delete]}
  - {apiGroups: [""], resources: [serviceaccounts/token], verbs: [create]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create, patch, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [create]}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [get, update]
    resourceNames: ["slipway:tenant:inspector", "slipway:tenant:viewer", "slipway:tenant:editor", "slipway:tenant:admin"]
  # A backup holds the bindings to tenants' roles.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [list]}
  # The checks of Metal3, and of KubeVirt in this cluster.
  - {apiGroups: [metal3.io], resources: [baremetalhosts], verbs: [list]}
  - {apiGroups: [ironic.metal3.io], resources: [ironics], verbs: [list]}
  - {apiGroups: [kubevirt.io], resources: [kubevirts, virtualmachines, virtualmachineinstances], verbs: [list]}
  - {apiGroups: [cdi.kubevirt.io], resources: [datavolumes], verbs: [list]}
  - {apiGroups: [k8s.cni.cncf.io], resources: [network-attachment-definitions], verbs: [list]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list]}
  - {apiGroups: [networking.k8s.io], resources: [servicecidrs], verbs: [list]}
  - {apiGroups: [""], resources: [nodes, resourcequotas, services], verbs: [list]}
  # To see whether it runs any provider.
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "slipway:manager"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "slipway:manager"}
subjects: [{kind: ServiceAccount, name: slipway, namespace: slipway-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "slipway:manager", namespace: slipway-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  # The autoscalers.
  - {apiGroups: [apps], resources: [deployments], verbs: [get, create, patch, delete]}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [list, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "slipway:manager", namespace: slipway-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "slipway:manager"}
subjects: [{kind: ServiceAccount, name: slipway, namespace: slipway-system}]
{{- if .Values.installProviders }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "slipway:provider-installer"}
rules:
  # A release brings roles of its own choosing.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    verbs: [get, list, create, patch, delete, escalate, bind]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions, customresourcedefinitions/status]
    verbs: [create, update, patch, delete]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations, validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [get, list, create, update, patch, delete]
  - {apiGroups: [""], resources: [serviceaccounts, configmaps, services], verbs: [get, list, create, patch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments], verbs: [create, patch, delete]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, create, patch, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "slipway:provider-installer"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "slipway:provider-installer"}
subjects: [{kind: ServiceAccount, name: slipway, namespace: slipway-system}]
{{- end }}
