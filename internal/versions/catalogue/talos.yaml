format: 1

sources:
  talos-compatibility:
    document: siderolabs/talos, its tags, with pkg/machinery/compatibility at each
    read: 2026-08-22
    evidence: first-hand
  talos-bootstrap-tags:
    document: siderolabs/cluster-api-bootstrap-provider-talos, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-04
    evidence: first-hand
  talos-bootstrap-readme:
    document: siderolabs/cluster-api-bootstrap-provider-talos, README.md
    read: 2026-04
    evidence: first-hand
  talos-control-plane-tags:
    document: siderolabs/cluster-api-control-plane-provider-talos, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2025-12
    evidence: first-hand
  talos-control-plane-readme:
    document: siderolabs/cluster-api-control-plane-provider-talos, README.md
    read: 2025-12
    evidence: first-hand
  talos-cloud-controller-chart:
    document: siderolabs/talos-cloud-controller-manager, its chart and docs/install.md at 3e16ef5
    read: 2026-06
    evidence: first-hand
  sidero-tags:
    document: siderolabs/sidero, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-04
    evidence: first-hand
  sidero-readme:
    document: siderolabs/sidero, README.md
    read: 2026-04
    evidence: first-hand
  talos-control-plane-later:
    document: a later README of the Talos control-plane provider, of unverified origin
    read: unknown
    evidence: second-hand

components:
  - name: talos
    role: os
    upstream: {goModule: github.com/siderolabs/talos}
    releases:
      - {versions: [v1.5.6, v1.6.8, v1.7.7, v1.8.4, v1.9.6, v1.10.9, v1.11.6, v1.12.11, v1.13.9, v1.14.0-rc.1], source: talos-compatibility}
      - {versions: [v1.14.5], source: user-reports}
    declared:
      - {releases: 1.5, component: kubernetes, cluster: workload, versions: 1.26..1.28, source: talos-compatibility}
      - {releases: 1.6, component: kubernetes, cluster: workload, versions: 1.24..1.29, source: talos-compatibility}
      - {releases: 1.7, component: kubernetes, cluster: workload, versions: 1.25..1.30, source: talos-compatibility}
      - {releases: 1.8, component: kubernetes, cluster: workload, versions: 1.26..1.31, source: talos-compatibility}
      - {releases: 1.9, component: kubernetes, cluster: workload, versions: 1.27..1.32, source: talos-compatibility}
      - {releases: 1.10, component: kubernetes, cluster: workload, versions: 1.28..1.33, source: talos-compatibility}
      - {releases: 1.11, component: kubernetes, cluster: workload, versions: 1.29..1.34, source: talos-compatibility}
      - {releases: 1.12, component: kubernetes, cluster: workload, versions: 1.30..1.35, source: talos-compatibility}
      - {releases: 1.13, component: kubernetes, cluster: workload, versions: 1.31..1.36, source: talos-compatibility}
      - {releases: 1.14, component: kubernetes, cluster: workload, versions: 1.32..1.37, source: talos-compatibility}
      - {releases: v1.14.5, component: kubernetes, cluster: workload, versions: 1.33..1.37, source: user-reports}
    upgrades:
      - {releases: 1.5, from: 1.2.., source: talos-compatibility}
      - {releases: 1.6, from: 1.3.., source: talos-compatibility}
      - {releases: 1.7, from: 1.4.., source: talos-compatibility}
      - {releases: 1.8, from: 1.5.., source: talos-compatibility}
      - {releases: 1.9, from: 1.8.., source: talos-compatibility}
      - {releases: 1.10, from: 1.8.., source: talos-compatibility}
      - {releases: 1.11, from: 1.9.., source: talos-compatibility}
      - {releases: 1.12, from: 1.10.., source: talos-compatibility}
      - {releases: 1.13, from: 1.11.., source: talos-compatibility}
      - {releases: 1.14, from: 1.12.., source: talos-compatibility}

  - name: talos-bootstrap
    role: bootstrap
    upstream:
      goModule: github.com/siderolabs/cluster-api-bootstrap-provider-talos
      metadata: https://github.com/siderolabs/cluster-api-bootstrap-provider-talos/releases/download/{version}/metadata.yaml
    note: Its ranges of Kubernetes and Talos were read at each minor's newest patch, and are unknown for earlier ones.
    releases:
      - {versions: [v0.6.3..v0.6.12, v0.7.0-alpha.2], source: talos-bootstrap-tags}
    contracts:
      - {releases: 0.6, implements: v1beta1, source: talos-bootstrap-tags}
      - {releases: 0.7, implements: v1beta2, source: talos-bootstrap-tags}
    declared:
      - {releases: 0.6, component: cluster-api, versions: 1.6..1.10, source: talos-bootstrap-readme, note: "Any release on v1beta1; these are the ones in the catalogue."}
      - {releases: 0.7, component: cluster-api, versions: 1.11.., source: talos-bootstrap-readme}
      - {releases: v0.6.12, component: kubernetes, cluster: workload, versions: 1.26..1.36, source: talos-bootstrap-readme}
      - {releases: v0.6.12, component: talos, versions: 1.2..1.13, source: talos-bootstrap-readme}
      - {releases: v0.7.0-alpha.2, component: kubernetes, cluster: workload, versions: 1.29..1.36, source: talos-bootstrap-readme}
      - {releases: v0.7.0-alpha.2, component: talos, versions: 1.9..1.13, source: talos-bootstrap-readme}
    builtAgainst:
      - {releases: v0.6.3..v0.6.12, component: cluster-api, versions: v1.6.0..v1.10.9, source: talos-bootstrap-tags}
      - {releases: v0.7.0-alpha.2, component: cluster-api, versions: v1.12.2, source: talos-bootstrap-tags}

  - name: talos-control-plane
    role: control-plane
    upstream:
      goModule: github.com/siderolabs/cluster-api-control-plane-provider-talos
      metadata: https://github.com/siderolabs/cluster-api-control-plane-provider-talos/releases/download/{version}/metadata.yaml
    releases:
      - {versions: [v0.5.4..v0.5.12], source: talos-control-plane-tags}
    contracts:
      - {releases: 0.5, implements: v1beta1, source: talos-control-plane-tags}
      - {releases: 0.6, implements: v1beta2, source: talos-control-plane-later}
    declared:
      - {releases: 0.5, component: cluster-api, versions: 1.6..1.10, source: talos-control-plane-readme, note: "Any release on v1beta1; these are the ones in the catalogue."}
      - {releases: 0.6, component: cluster-api, versions: 1.12.., source: talos-control-plane-later}
      - {releases: v0.5.12, component: kubernetes, cluster: workload, versions: 1.26..1.35, source: talos-control-plane-readme}
      - {releases: v0.5.12, component: talos, versions: 1.3..1.12, source: talos-control-plane-readme}
    builtAgainst:
      - {releases: v0.5.4..v0.5.12, component: cluster-api, versions: v1.6.0..v1.10.9, source: talos-control-plane-tags}
      - {releases: 0.6, component: cluster-api, versions: v1.13.0, source: talos-control-plane-later}

  - name: talos-cloud-controller-manager-chart
    role: chart
    upstream: {image: ghcr.io/siderolabs/charts/talos-cloud-controller-manager}
    note: Its ranges of Kubernetes and Talos are unknown.
    releases:
      - {versions: [0.5.4], source: talos-cloud-controller-chart}

  - name: sidero
    role: infrastructure
    upstream:
      goModule: github.com/siderolabs/sidero
      metadata: https://github.com/siderolabs/sidero/releases/download/{version}/metadata.yaml
    note: Sidero Labs no longer develops it.
    releases:
      - {versions: [v0.6.2..v0.6.13], source: sidero-tags}
    contracts:
      - {releases: 0.6, implements: v1beta1, source: sidero-tags}
    declared:
      - {releases: 0.6, component: cluster-api, versions: 1.6..1.10, source: sidero-readme, note: "Any release on v1beta1; these are the ones in the catalogue."}
      - {releases: v0.6.13, component: kubernetes, cluster: workload, versions: 1.24..1.36, source: sidero-readme}
      - {releases: v0.6.13, component: talos, versions: 1.0..1.13, source: sidero-readme}
    builtAgainst:
      - {releases: v0.6.2..v0.6.13, component: cluster-api, versions: v1.6.0..v1.10.9, source: sidero-tags}
