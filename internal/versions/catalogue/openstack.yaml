format: 1

sources:
  openstack-tags:
    document: kubernetes-sigs/cluster-api-provider-openstack, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-08-22
    evidence: first-hand
  openstack-readme:
    document: kubernetes-sigs/cluster-api-provider-openstack, README.md
    read: 2026-08-22
    evidence: first-hand
  openstack-charts:
    document: kubernetes/cloud-provider-openstack, its tags and each chart's Chart.yaml at 2.35.0
    read: 2026-08-22
    evidence: first-hand
  openstack-earlier-charts:
    document: kubernetes/cloud-provider-openstack, each chart's Chart.yaml at the last tag of each minor
    read: 2026-12-25
    evidence: first-hand

components:
  - name: openstack
    role: infrastructure
    upstream:
      goModule: github.com/kubernetes-sigs/cluster-api-provider-openstack
      metadata: https://github.com/kubernetes-sigs/cluster-api-provider-openstack/releases/download/{version}/metadata.yaml
    releases:
      - {versions: [v0.9.0..v0.9.2, v0.10.0..v0.10.8, v0.11.0..v0.11.8, v0.12.0..v0.12.7, v0.13.0..v0.13.9, v0.14.0..v0.14.7, v0.15.0-beta.0], source: openstack-tags}
    contracts:
      - {releases: 0.9..0.14, implements: v1beta1, source: openstack-tags}
      - {releases: 0.15, implements: v1beta2, source: openstack-tags}
    apis:
      - {releases: 0.9, served: [v1alpha5, v1alpha6, v1alpha7], storage: v1alpha7, source: openstack-tags}
      - {releases: 0.10, served: [v1alpha6, v1alpha7, v1beta1], storage: v1beta1, unserved: [v1alpha5], source: openstack-tags}
      - {releases: 0.11, served: [v1alpha7, v1beta1], storage: v1beta1, unserved: [v1alpha6], source: openstack-tags}
      - {releases: 0.12, served: [v1beta1], storage: v1beta1, unserved: [v1alpha7], source: openstack-tags}
      - {releases: 0.13..0.14, served: [v1beta1], storage: v1beta1, source: openstack-tags}
      - {releases: 0.15, served: [v1beta1, v1beta2], storage: v1beta2, source: openstack-tags}
    declared:
      - {releases: 0.9..0.11, component: cluster-api, versions: 1.6..1.10, source: openstack-readme, note: "Any release on v1beta1; these are the ones in the catalogue."}
      - {releases: 0.12, component: cluster-api, versions: 1.9.., source: openstack-readme}
      - {releases: 0.13, component: cluster-api, versions: 1.11.., source: openstack-readme}
      - {releases: 0.14, component: cluster-api, versions: 1.12.., source: openstack-readme}
    builtAgainst:
      - {releases: v0.9.0..v0.10.8, component: cluster-api, versions: v1.6.0, source: openstack-tags}
      - {releases: v0.11.0..v0.11.8, component: cluster-api, versions: v1.8.1..v1.8.12, source: openstack-tags}
      - {releases: v0.11.2, component: cluster-api, versions: v1.8.5, source: openstack-tags}
      - {releases: v0.12.0..v0.12.7, component: cluster-api, versions: v1.9.4..v1.9.11, source: openstack-tags}
      - {releases: v0.13.0..v0.13.9, component: cluster-api, versions: v1.11.1..v1.11.11, source: openstack-tags}
      - {releases: v0.14.0..v0.14.7, component: cluster-api, versions: v1.12.1..v1.12.10, source: openstack-tags}
      - {releases: v0.15.0-beta.0, component: cluster-api, versions: v1.13.4, source: openstack-tags, note: "Its main branch is on v1.14.0."}
      - {releases: v0.12.0..v0.12.7, component: openstack-resource-controller, versions: v1.0.0..v1.0.2, source: openstack-tags}
      - {releases: v0.13.0..v0.13.9, component: openstack-resource-controller, versions: v2.2.0..v2.3.0, source: openstack-tags}
      - {releases: v0.14.0..v0.14.7, component: openstack-resource-controller, versions: v2.4.0, source: openstack-tags}
      - {releases: v0.15.0-beta.0, component: openstack-resource-controller, versions: v2.6.0, source: openstack-tags}
    requires:
      - {releases: 0.12..0.15, component: openstack-resource-controller, source: openstack-tags, note: "v0.11 bundles it, and earlier releases do without."}

  - name: openstack-resource-controller
    role: addon
    upstream: {goModule: github.com/k-orc/openstack-resource-controller}
    releases:
      - {versions: [v1.0.0, v1.0.2, v2.2.0, v2.3.0, v2.4.0, v2.6.0], source: openstack-tags}

  - name: openstack-cloud-controller-manager
    role: addon
    upstream: {image: registry.k8s.io/provider-os/openstack-cloud-controller-manager}
    releases:
      - {versions: [v1.35.0], source: openstack-charts}
    declared:
      - {component: kubernetes, cluster: workload, same: minor, source: openstack-charts}

  - name: openstack-cloud-controller-manager-chart
    role: chart
    upstream: {helmRepository: "https://kubernetes.github.io/cloud-provider-openstack", chart: openstack-cloud-controller-manager}
    releases:
      - {versions: [2.31.4, 2.32.1, 2.33.1, 2.34.2], source: openstack-earlier-charts}
      - {versions: [2.35.0, 2.36.0], source: openstack-charts}
    declared:
      - {component: kubernetes, cluster: workload, same: minor, source: openstack-charts}
    ships:
      - {component: openstack-cloud-controller-manager, same: minor, source: openstack-charts}

  - name: openstack-cinder-csi
    role: addon
    upstream: {image: registry.k8s.io/provider-os/cinder-csi-plugin}
    releases:
      - {versions: [v1.35.0], source: openstack-charts}
    declared:
      - {component: kubernetes, cluster: workload, same: minor, source: openstack-charts}

  - name: openstack-cinder-csi-chart
    role: chart
    upstream: {helmRepository: "https://kubernetes.github.io/cloud-provider-openstack", chart: openstack-cinder-csi}
    releases:
      - {versions: [2.31.8, 2.32.2, 2.33.1, 2.34.3], source: openstack-earlier-charts}
      - {versions: [2.35.0, 2.36.0], source: openstack-charts}
    declared:
      - {component: kubernetes, cluster: workload, same: minor, source: openstack-charts}
    ships:
      - {component: openstack-cinder-csi, same: minor, source: openstack-charts}

  - name: openstack-manila-csi
    role: addon
    upstream: {image: registry.k8s.io/provider-os/manila-csi-plugin}
    releases:
      - {versions: [v1.35.0], source: openstack-charts}
    declared:
      - {component: kubernetes, cluster: workload, same: minor, source: openstack-charts}

  - name: openstack-manila-csi-chart
    role: chart
    upstream: {helmRepository: "https://kubernetes.github.io/cloud-provider-openstack", chart: openstack-manila-csi}
    releases:
      - {versions: [2.31.5, 2.32.0, 2.33.1, 2.34.2], source: openstack-earlier-charts}
      - {versions: [2.35.0, 2.36.0], source: openstack-charts}
    declared:
      - {component: kubernetes, cluster: workload, same: minor, source: openstack-charts}
    ships:
      - {component: openstack-manila-csi, same: minor, source: openstack-charts}
