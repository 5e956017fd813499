format: 1

sources:
  cluster-api-versions:
    document: kubernetes-sigs/cluster-api, docs/book/src/reference/versions.md on main at ae7ff047db49
    read: 2026-08-22
    evidence: first-hand
  cluster-api-1.8-versions:
    document: kubernetes-sigs/cluster-api, docs/book/src/reference/versions.md at v1.8.12
    read: 2026-08-22
    evidence: first-hand
  cluster-api-1.11-versions:
    document: kubernetes-sigs/cluster-api, docs/book/src/reference/versions.md at v1.11.11
    read: 2026-08-22
    evidence: first-hand
  cluster-api-1.14-versions:
    document: kubernetes-sigs/cluster-api, docs/book/src/reference/versions.md in the Go module v1.14.2
    read: 2026-12-25
    evidence: first-hand
  cluster-api-1.15-schedule:
    document: kubernetes-sigs/cluster-api, docs/release/releases/release-1.15.md
    read: 2026-08-22
    evidence: first-hand
  cluster-api-tags:
    document: kubernetes-sigs/cluster-api, its tags, with metadata.yaml and the Cluster CRD at each
    read: 2026-08-22
    evidence: first-hand
  clusterctl-cert-manager:
    document: kubernetes-sigs/cluster-api, cmd/clusterctl/client/config/cert_manager_client.go
    read: 2026-08-22
    evidence: first-hand
  provider-modules:
    document: the go.mod files of Cluster API's providers, which name the release that each was built against
    read: 2026-08-22
    evidence: first-hand

components:
  - name: cluster-api
    role: core
    upstream: {goModule: sigs.k8s.io/cluster-api}
    note: The core and both kubeadm providers, which share a version. A self-hosted cluster is also a management cluster.
    releases:
      - {versions: [v1.6.8, v1.7.9, v1.8.12, v1.9.11, v1.10.10, v1.11.11, v1.12.11, v1.13.5, v1.14.0], source: cluster-api-tags}
      - {versions: [v1.6.1, v1.7.1, v1.8.1], source: cluster-api-1.8-versions}
      - {versions: [v1.9.1, v1.10.1, v1.11.1], source: cluster-api-1.11-versions}
      - {versions: [v1.12.1, v1.12.8, v1.13.1], source: cluster-api-versions}
      - {versions: [v1.13.6, v1.14.1, v1.14.2], source: cluster-api-1.14-versions}
      - {versions: [v1.6.0, v1.6.3, v1.6.4, v1.7.0, v1.7.2, v1.7.3, v1.8.2, v1.8.4, v1.8.5, v1.8.10, v1.9.4..v1.9.6, v1.9.9], source: provider-modules}
      - {versions: [v1.10.0, v1.10.4, v1.10.5, v1.10.8, v1.10.9, v1.11.2..v1.11.4, v1.11.6..v1.11.8, v1.11.10], source: provider-modules}
      - {versions: [v1.12.2, v1.12.4, v1.12.5, v1.12.9, v1.12.10, v1.13.0, v1.13.2..v1.13.4], source: provider-modules}
      - {versions: [v1.14.3], source: user-reports}
    lifecycle:
      - {releases: 1.6, endOfLife: 2024-12-10, source: cluster-api-versions}
      - {releases: 1.7, endOfLife: 2025-04-22, source: cluster-api-versions}
      - {releases: 1.8, endOfLife: 2025-08-12, source: cluster-api-versions}
      - {releases: 1.9, endOfLife: 2025-12-18, source: cluster-api-versions}
      - {releases: 1.10, endOfLife: 2026-04-21, source: cluster-api-versions}
      - {releases: 1.11, endOfLife: 2026-08-18, source: cluster-api-versions}
      - {releases: 1.12, maintenance: 2026-08-18, endsWith: 1.15, source: cluster-api-versions}
      - {releases: 1.13, endsWith: 1.16, source: cluster-api-versions}
      - {releases: 1.14, endsWith: 1.17, source: cluster-api-versions}
      - {releases: 1.15, planned: 2026-12-08, source: cluster-api-1.15-schedule, note: "Whether it shipped is unknown."}
    contracts:
      - {releases: 1.6..1.10, implements: v1beta1, source: cluster-api-tags}
      - {releases: 1.11..1.14, implements: v1beta2, accepts: [v1beta1], source: cluster-api-tags}
      - {releases: 1.15, implements: v1beta2, accepts: [v1beta1], source: cluster-api-versions, note: "Announced."}
      - {releases: 1.16.., implements: v1beta2, source: cluster-api-versions, note: "The v1beta1 contract is to end in April 2027."}
    apis:
      - {releases: 1.6..1.10, served: [v1beta1], source: cluster-api-tags}
      - {releases: 1.11..1.14, served: [v1beta1, v1beta2], source: cluster-api-tags}
      - {releases: 1.15, served: [v1beta1, v1beta2], source: cluster-api-versions, note: "Announced."}
      - {releases: 1.16.., served: [v1beta2], unserved: [v1beta1], source: cluster-api-versions, note: "Announced. Older copies say 1.14, which was postponed."}
    declared:
      - {releases: v1.6.0, component: kubernetes, cluster: workload, versions: 1.23..1.28, source: cluster-api-1.8-versions}
      - {releases: v1.6.1..1.6, component: kubernetes, cluster: workload, versions: 1.23..1.29, source: cluster-api-1.8-versions}
      - {releases: v1.7.0, component: kubernetes, cluster: workload, versions: 1.24..1.29, source: cluster-api-1.8-versions}
      - {releases: v1.7.1..1.7, component: kubernetes, cluster: workload, versions: 1.24..1.30, source: cluster-api-1.8-versions}
      - {releases: v1.8.0, component: kubernetes, cluster: workload, versions: 1.25..1.30, source: cluster-api-1.8-versions}
      - {releases: v1.8.1..1.8, component: kubernetes, cluster: workload, versions: 1.25..1.31, source: cluster-api-1.8-versions}
      - {releases: v1.9.0, component: kubernetes, cluster: workload, versions: 1.26..1.31, source: cluster-api-1.11-versions}
      - {releases: v1.9.1..1.9, component: kubernetes, cluster: workload, versions: 1.26..1.32, source: cluster-api-1.11-versions}
      - {releases: v1.10.0, component: kubernetes, cluster: workload, versions: 1.27..1.32, source: cluster-api-1.11-versions}
      - {releases: v1.10.1..1.10, component: kubernetes, cluster: workload, versions: 1.27..1.33, source: cluster-api-1.11-versions}
      - {releases: v1.11.0, component: kubernetes, cluster: workload, versions: 1.28..1.33, source: cluster-api-1.11-versions}
      - {releases: v1.11.1..1.11, component: kubernetes, cluster: workload, versions: 1.28..1.34, source: cluster-api-1.11-versions}
      - {releases: v1.12.0, component: kubernetes, cluster: workload, versions: 1.29..1.34, source: cluster-api-versions}
      - {releases: v1.12.1..v1.12.7, component: kubernetes, cluster: workload, versions: 1.29..1.35, source: cluster-api-versions}
      - {releases: v1.12.8..1.12, component: kubernetes, cluster: workload, versions: 1.29..1.36, source: cluster-api-versions, note: "The copy inside v1.12.11 still says 1.35."}
      - {releases: v1.13.0, component: kubernetes, cluster: workload, versions: 1.30..1.35, source: cluster-api-versions}
      - {releases: v1.13.1..v1.13.5, component: kubernetes, cluster: workload, versions: 1.30..1.36, source: cluster-api-versions}
      - {releases: v1.13.6..1.13, component: kubernetes, cluster: workload, versions: 1.30..1.37, source: cluster-api-1.14-versions}
      - {releases: v1.14.0, component: kubernetes, cluster: workload, versions: 1.31..1.36, source: cluster-api-versions}
      - {releases: v1.14.1..1.14, component: kubernetes, cluster: workload, versions: 1.31..1.37, source: cluster-api-1.14-versions}
      - {releases: v1.6.0, component: kubernetes, cluster: management, versions: 1.25..1.28, source: cluster-api-1.8-versions}
      - {releases: v1.6.1..1.6, component: kubernetes, cluster: management, versions: 1.25..1.29, source: cluster-api-1.8-versions}
      - {releases: v1.7.0, component: kubernetes, cluster: management, versions: 1.26..1.29, source: cluster-api-1.8-versions}
      - {releases: v1.7.1..1.7, component: kubernetes, cluster: management, versions: 1.26..1.30, source: cluster-api-1.8-versions}
      - {releases: v1.8.0, component: kubernetes, cluster: management, versions: 1.27..1.30, source: cluster-api-1.8-versions}
      - {releases: v1.8.1..1.8, component: kubernetes, cluster: management, versions: 1.27..1.31, source: cluster-api-1.8-versions}
      - {releases: v1.9.0, component: kubernetes, cluster: management, versions: 1.28..1.31, source: cluster-api-1.11-versions}
      - {releases: v1.9.1..1.9, component: kubernetes, cluster: management, versions: 1.28..1.32, source: cluster-api-1.11-versions}
      - {releases: v1.10.0, component: kubernetes, cluster: management, versions: 1.29..1.32, source: cluster-api-1.11-versions}
      - {releases: v1.10.1..1.10, component: kubernetes, cluster: management, versions: 1.29..1.33, source: cluster-api-1.11-versions}
      - {releases: v1.11.0, component: kubernetes, cluster: management, versions: 1.30..1.33, source: cluster-api-1.11-versions}
      - {releases: v1.11.1..1.11, component: kubernetes, cluster: management, versions: 1.30..1.34, source: cluster-api-1.11-versions}
      - {releases: v1.12.0, component: kubernetes, cluster: management, versions: 1.31..1.34, source: cluster-api-versions}
      - {releases: v1.12.1..v1.12.7, component: kubernetes, cluster: management, versions: 1.31..1.35, source: cluster-api-versions}
      - {releases: v1.12.8..1.12, component: kubernetes, cluster: management, versions: 1.31..1.36, source: cluster-api-versions}
      - {releases: v1.13.0, component: kubernetes, cluster: management, versions: 1.32..1.35, source: cluster-api-versions}
      - {releases: v1.13.1..v1.13.5, component: kubernetes, cluster: management, versions: 1.32..1.36, source: cluster-api-versions}
      - {releases: v1.13.6..1.13, component: kubernetes, cluster: management, versions: 1.32..1.37, source: cluster-api-1.14-versions}
      - {releases: v1.14.0, component: kubernetes, cluster: management, versions: 1.33..1.36, source: cluster-api-versions}
      - {releases: v1.14.1..1.14, component: kubernetes, cluster: management, versions: 1.33..1.37, source: cluster-api-1.14-versions}
    ships:
      - {releases: v1.12.11, component: cert-manager, versions: v1.21.0, source: clusterctl-cert-manager}
      - {releases: v1.13.5, component: cert-manager, versions: v1.21.1, source: clusterctl-cert-manager}
      - {releases: v1.14.0, component: cert-manager, versions: v1.21.1, source: clusterctl-cert-manager}
    upgrades:
      - {maxMinors: 3, noDowngrade: true, source: cluster-api-versions, note: "Upgrade clusterctl first."}

  - name: clusterctl
    role: tool
    releasedWith: cluster-api
    declared:
      - {releases: 1.11.., component: cluster-api, versions: 1.11.., only: true, source: cluster-api-versions, note: "It cannot install, or upgrade to, a core on the v1beta1 contract."}

  - name: cert-manager
    role: addon
    upstream: {goModule: github.com/cert-manager/cert-manager}
    releases:
      - {versions: [v1.21.0, v1.21.1], source: clusterctl-cert-manager}

  - name: cert-manager-chart
    role: chart
    upstream: {helmRepository: "https://charts.jetstack.io", chart: cert-manager}
    releasedWith: cert-manager
