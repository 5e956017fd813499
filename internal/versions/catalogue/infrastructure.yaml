format: 1

sources:
  metal3-tags:
    document: metal3-io/cluster-api-provider-metal3, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-08-22
    evidence: first-hand
  metal3-readme:
    document: metal3-io/cluster-api-provider-metal3, README.md
    read: 2026-08-22
    evidence: first-hand
  kubevirt-tags:
    document: kubernetes-sigs/cluster-api-provider-kubevirt, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-08-22
    evidence: first-hand
  kubevirt-controllers:
    document: kubernetes-sigs/cluster-api-provider-kubevirt, the imports of its controllers at v0.11.2
    read: 2027-01-02
    evidence: first-hand
  libvirt-tags:
    document: joshuagrisham/cluster-api-provider-libvirt, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-01
    evidence: first-hand
  libvirt-readme:
    document: joshuagrisham/cluster-api-provider-libvirt, README.md
    read: 2026-01
    evidence: first-hand

components:
  - name: metal3
    role: infrastructure
    upstream:
      goModule: github.com/metal3-io/cluster-api-provider-metal3
      metadata: https://github.com/metal3-io/cluster-api-provider-metal3/releases/download/{version}/metadata.yaml
    releases:
      - {versions: [v1.6.0..v1.6.3, v1.7.0..v1.7.4, v1.8.0..v1.8.6, v1.9.0..v1.9.5, v1.10.0..v1.10.5], source: metal3-tags}
      - {versions: [v1.11.0..v1.11.8, v1.12.0..v1.12.7, v1.13.0..v1.13.2, v1.14.0-rc.0], source: metal3-tags}
      - {versions: [v1.14.1], source: operator-candidates}
    contracts:
      - {releases: 1.6..1.12, implements: v1beta1, source: metal3-tags}
      - {releases: 1.13..1.14, implements: v1beta2, source: metal3-tags}
    declared:
      - {releases: 1.6..1.13, component: cluster-api, same: minor, source: metal3-readme}
      - {releases: 1.14, component: cluster-api, same: minor, source: metal3-readme, note: "By the rule of the table, which stops at 1.13."}
    builtAgainst:
      - {releases: v1.6.0..v1.6.3, component: cluster-api, versions: v1.6.0..v1.6.8, source: metal3-tags}
      - {releases: v1.7.0..v1.7.4, component: cluster-api, versions: v1.7.0..v1.7.9, source: metal3-tags}
      - {releases: v1.8.0..v1.8.6, component: cluster-api, versions: v1.8.1..v1.8.10, source: metal3-tags}
      - {releases: v1.9.0..v1.9.5, component: cluster-api, versions: v1.9.1..v1.9.11, source: metal3-tags}
      - {releases: v1.10.0..v1.10.5, component: cluster-api, versions: v1.10.1..v1.10.9, source: metal3-tags}
      - {releases: v1.11.0..v1.11.8, component: cluster-api, versions: v1.11.1..v1.11.10, source: metal3-tags}
      - {releases: v1.12.0..v1.12.7, component: cluster-api, versions: v1.12.1..v1.12.10, source: metal3-tags}
      - {releases: v1.13.0..v1.13.2, component: cluster-api, versions: v1.13.1..v1.13.4, source: metal3-tags}
      - {releases: v1.14.0-rc.0, component: cluster-api, versions: v1.14.0, source: metal3-tags}

  - name: kubevirt
    role: infrastructure
    upstream:
      goModule: github.com/kubernetes-sigs/cluster-api-provider-kubevirt
      metadata: https://github.com/kubernetes-sigs/cluster-api-provider-kubevirt/releases/download/{version}/metadata.yaml
    note: It declares no Cluster API version.
    releases:
      - {versions: [v0.1.9, v0.10.0..v0.10.5, v0.11.0..v0.11.2], source: kubevirt-tags}
    contracts:
      - {releases: 0.1, implements: v1beta1, source: kubevirt-tags}
      - {releases: 0.10, implements: v1beta1, source: kubevirt-tags}
      - {releases: 0.11, implements: v1beta2, source: kubevirt-tags}
    needsAPI:
      - {releases: 0.11, component: cluster-api, api: v1beta1, source: kubevirt-controllers}
    builtAgainst:
      - {releases: v0.1.9, component: cluster-api, versions: v1.7.2, source: kubevirt-tags}
      - {releases: v0.10.0, component: cluster-api, versions: v1.10.0, source: kubevirt-tags}
      - {releases: v0.10.1..v0.10.5, component: cluster-api, versions: v1.10.9, source: kubevirt-tags}
      - {releases: v0.11.0..v0.11.2, component: cluster-api, versions: v1.11.4, source: kubevirt-tags, note: "Its main branch is on v1.13.4."}
    reported:
      - {releases: v0.11.2, component: kubevirt-platform, versions: v1.9.0, source: operator-candidates, note: "A candidate pair, not yet run."}
    defects:
      - releases: v0.11.0..v0.11.2
        problem: it claims the v1beta2 contract, but the contract labels of its CRDs stop at v1beta1
        cure: use a Cluster API that still accepts the v1beta1 contract
        source: kubevirt-tags

  - name: kubevirt-platform
    role: platform
    note: KubeVirt itself.
    releases:
      - {versions: [v1.9.0], source: operator-candidates}

  - name: libvirt
    role: infrastructure
    upstream:
      goModule: github.com/joshuagrisham/cluster-api-provider-libvirt
      metadata: https://github.com/joshuagrisham/cluster-api-provider-libvirt/releases/download/{version}/metadata.yaml
    note: Its author means it for development. It connects to libvirt without authentication.
    releases:
      - {versions: [v0.1.0, v0.2.0], source: libvirt-tags}
      - {versions: [v0.2.1], source: operator-candidates}
    contracts:
      - {releases: 0.1, implements: v1beta1, source: libvirt-tags}
      - {releases: 0.2, implements: v1beta2, source: libvirt-tags}
    declared:
      - {releases: 0.1, component: cluster-api, versions: 1.10, only: true, source: libvirt-readme}
      - {releases: 0.2, component: cluster-api, versions: 1.12, only: true, source: libvirt-readme}
    builtAgainst:
      - {releases: v0.1.0, component: cluster-api, versions: v1.10.10, source: libvirt-tags}
      - {releases: v0.2.0, component: cluster-api, versions: v1.12.1, source: libvirt-tags}
      - {releases: v0.2.1, component: cluster-api, versions: v1.12.1, source: operator-candidates}
