apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  # Probes and heartbeats would be most of the log.
  - level: None
    nonResourceURLs: [/healthz*, /livez*, /readyz*, /version]
  - level: None
    verbs: [get, update, patch]
    userGroups: [system:nodes]
    resources:
      - {group: coordination.k8s.io, resources: [leases]}
      - {group: "", resources: [nodes/status]}
  - level: None
    users: [system:apiserver, system:kube-controller-manager, system:kube-scheduler]
    resources:
      - {group: coordination.k8s.io, resources: [leases]}
  # Every use of these is logged, and never a body.
  - level: Metadata
    resources:
      - {group: "", resources: [secrets, configmaps, serviceaccounts/token]}
      - {group: authentication.k8s.io}
  - level: None
    verbs: [get, list, watch]
    users: [system:apiserver, system:kube-controller-manager, system:kube-scheduler]
  - level: None
    verbs: [get, list, watch]
    userGroups: [system:nodes]
  - level: Request
    verbs: [create, update, patch, delete, deletecollection]
    resources:
      - {group: rbac.authorization.k8s.io}
      - {group: admissionregistration.k8s.io}
  - level: Metadata
