format: 1

sources:
  vsphere-tags:
    document: kubernetes-sigs/cluster-api-provider-vsphere, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-08-22
    evidence: first-hand
  vsphere-readme:
    document: kubernetes-sigs/cluster-api-provider-vsphere, README.md
    read: 2026-08-22
    evidence: first-hand
  vsphere-cpi-readme:
    document: kubernetes/cloud-provider-vsphere, its tags and README.md
    read: 2026-08-22
    evidence: first-hand
  vsphere-cpi-charts:
    document: kubernetes/cloud-provider-vsphere, index.yaml and the packages in charts/
    read: 2026-12-25
    evidence: first-hand
  vsphere-csi-manifest:
    document: kubernetes-sigs/vsphere-csi-driver, manifests/vanilla/vsphere-csi-driver.yaml at v3.7.3
    read: 2026-12-25
    evidence: first-hand

components:
  - name: vsphere
    role: infrastructure
    upstream:
      goModule: github.com/kubernetes-sigs/cluster-api-provider-vsphere
      metadata: https://github.com/kubernetes-sigs/cluster-api-provider-vsphere/releases/download/{version}/metadata.yaml
    note: It declares the pairs that it tests. Others are best effort.
    releases:
      - {versions: [v1.9.0..v1.9.6, v1.10.0..v1.10.4, v1.11.0..v1.11.3, v1.12.0..v1.12.1, v1.13.0..v1.13.1], source: vsphere-tags}
      - {versions: [v1.14.0, v1.15.0..v1.15.3, v1.16.0..v1.16.1, v1.17.0-rc.2], source: vsphere-tags}
    contracts:
      - {releases: 1.9..1.15, implements: v1beta1, source: vsphere-tags}
      - {releases: 1.16..1.17, implements: v1beta2, source: vsphere-tags}
    needsAPI:
      - {releases: 1.12..1.13, component: cluster-api, api: v1beta1, source: vsphere-readme}
      - {releases: 1.14..1.16, component: cluster-api, api: v1beta2, source: vsphere-readme}
    declared:
      - {releases: 1.12, component: cluster-api, versions: 1.9, source: vsphere-readme}
      - {releases: 1.13, component: cluster-api, versions: 1.10, source: vsphere-readme}
      - {releases: 1.14, component: cluster-api, versions: 1.11, source: vsphere-readme}
      - {releases: 1.15, component: cluster-api, versions: 1.12, source: vsphere-readme}
      - {releases: 1.16, component: cluster-api, versions: 1.13, source: vsphere-readme}
    builtAgainst:
      - {releases: v1.9.0..v1.9.6, component: cluster-api, versions: v1.6.1, source: vsphere-tags}
      - {releases: v1.10.0..v1.10.4, component: cluster-api, versions: v1.7.1..v1.7.3, source: vsphere-tags}
      - {releases: v1.11.0..v1.11.3, component: cluster-api, versions: v1.8.1..v1.8.2, source: vsphere-tags}
      - {releases: v1.12.0..v1.12.1, component: cluster-api, versions: v1.9.1, source: vsphere-tags}
      - {releases: v1.13.0..v1.13.1, component: cluster-api, versions: v1.10.1, source: vsphere-tags}
      - {releases: v1.14.0, component: cluster-api, versions: v1.11.1, source: vsphere-tags}
      - {releases: v1.15.0..v1.15.3, component: cluster-api, versions: v1.12.1..v1.12.5, source: vsphere-tags}
      - {releases: v1.16.0..v1.16.1, component: cluster-api, versions: v1.13.1, source: vsphere-tags}
      - {releases: v1.17.0-rc.2, component: cluster-api, versions: v1.14.0, source: vsphere-tags}

  - name: vsphere-cpi
    role: addon
    upstream: {image: registry.k8s.io/cloud-pv-vsphere/cloud-provider-vsphere}
    releases:
      - {versions: [1.35.1, 1.36.0], source: vsphere-cpi-readme}
    declared:
      - {component: kubernetes, cluster: workload, same: minor, source: vsphere-cpi-readme}

  - name: vsphere-cpi-chart
    role: chart
    upstream: {helmRepository: "https://kubernetes.github.io/cloud-provider-vsphere", chart: vsphere-cpi}
    releases:
      - {versions: [1.31.0, 1.32.1, 1.33.0, 1.34.0, 1.35.0, 1.36.0], source: vsphere-cpi-charts}
    declared:
      - {component: kubernetes, cluster: workload, same: minor, source: vsphere-cpi-readme}
    ships:
      - {component: vsphere-cpi, same: minor, source: vsphere-cpi-charts}

  - name: vsphere-csi
    role: addon
    upstream:
      image: registry.k8s.io/csi-vsphere/driver
      manifest: https://raw.githubusercontent.com/kubernetes-sigs/vsphere-csi-driver/{version}/manifests/vanilla/vsphere-csi-driver.yaml
    note: It has no chart. Its Kubernetes range is unknown.
    releases:
      - {versions: [v3.7.3], sha256: 594c5769f14de0bd89309edca0c15e29efb73bd7e727833965e0ee41dac38531, source: vsphere-csi-manifest}
