format: 1

sources:
  proxmox-tags:
    document: ionos-cloud/cluster-api-provider-proxmox, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-08-22
    evidence: first-hand
  proxmox-readme:
    document: ionos-cloud/cluster-api-provider-proxmox, README.md
    read: 2026-08-22
    evidence: first-hand
  proxmox-migration:
    document: ionos-cloud/cluster-api-provider-proxmox, docs/migration-v0.9.md
    read: 2026-08-22
    evidence: first-hand
  proxmox-issue-735:
    document: ionos-cloud/cluster-api-provider-proxmox, issue 735
    read: 2026-08-22
    evidence: first-hand
  proxmox-pull-832:
    document: ionos-cloud/cluster-api-provider-proxmox, users' comments on pull request 832
    read: unknown
    evidence: second-hand
  proxmox-next:
    document: ionos-cloud/cluster-api-provider-proxmox, go.mod on the unfinished branch release/v0.10.0
    read: 2026-06-30
    evidence: first-hand
  proxmox-ve-dates:
    document: endoflife-date/endoflife.date, products/proxmox-ve.md
    read: 2026-08-22
    evidence: second-hand
  proxmox-cloud-controller-chart:
    document: sergelogvinov/proxmox-cloud-controller-manager, Chart.yaml at v0.13.1
    read: 2026-08-22
    evidence: first-hand
  proxmox-csi-chart:
    document: sergelogvinov/proxmox-csi-plugin, Chart.yaml at v0.19.1
    read: 2026-08-22
    evidence: first-hand

components:
  - name: proxmox
    role: infrastructure
    upstream:
      goModule: github.com/ionos-cloud/cluster-api-provider-proxmox
      metadata: https://github.com/ionos-cloud/cluster-api-provider-proxmox/releases/download/{version}/metadata.yaml
    releases:
      - {versions: [v0.2.0, v0.3.0, v0.4.0, v0.5.0..v0.5.1, v0.6.0..v0.6.2, v0.7.0..v0.7.7, v0.8.0..v0.8.2, v0.9.0], source: proxmox-tags}
      - {versions: [v0.9.1], source: operator-pins}
    contracts:
      - {releases: 0.2..0.7, implements: v1beta1, source: proxmox-tags}
      - {releases: 0.8..0.9, implements: v1beta2, source: proxmox-tags}
    requires:
      - {releases: 0.9, component: ipam-in-cluster, versions: v1.1.0.., source: proxmox-migration}
    declared:
      - {releases: 0.2, component: cluster-api, versions: 1.5..1.6, source: proxmox-readme}
      - {releases: 0.3..0.4, component: cluster-api, versions: 1.5..1.7, source: proxmox-readme}
      - {releases: 0.5, component: cluster-api, versions: 1.6..1.7, source: proxmox-readme}
      - {releases: 0.6, component: cluster-api, versions: 1.7..1.8, source: proxmox-readme}
      - {releases: 0.7, component: cluster-api, versions: 1.8..1.10, source: proxmox-readme}
      - {releases: 0.8, component: cluster-api, versions: 1.11, source: proxmox-readme}
      - {releases: 0.9, component: cluster-api, versions: 1.11..1.12, source: proxmox-readme, note: "The migration guide names only 1.12."}
    builtAgainst:
      - {releases: v0.2.0, component: cluster-api, versions: v1.6.1, source: proxmox-tags}
      - {releases: v0.3.0, component: cluster-api, versions: v1.6.1, source: proxmox-tags}
      - {releases: v0.4.0, component: cluster-api, versions: v1.6.3, source: proxmox-tags}
      - {releases: v0.5.0..v0.5.1, component: cluster-api, versions: v1.7.2, source: proxmox-tags}
      - {releases: v0.6.0..v0.6.2, component: cluster-api, versions: v1.8.5, source: proxmox-tags}
      - {releases: v0.7.0..v0.7.1, component: cluster-api, versions: v1.9.5, source: proxmox-tags}
      - {releases: v0.7.2..v0.7.3, component: cluster-api, versions: v1.9.6, source: proxmox-tags}
      - {releases: v0.7.4..v0.7.7, component: cluster-api, versions: v1.10.4, source: proxmox-tags}
      - {releases: v0.8.0, component: cluster-api, versions: v1.11.7, source: proxmox-tags}
      - {releases: v0.8.1..v0.8.2, component: cluster-api, versions: v1.11.8, source: proxmox-tags}
      - {releases: v0.9.0, component: cluster-api, versions: v1.12.9, source: proxmox-tags}
      - {releases: v0.9.1, component: cluster-api, versions: v1.12.11, source: operator-pins}
      - {releases: 0.10, component: cluster-api, versions: v1.13.3, source: proxmox-next, note: "Not released."}
    reported:
      - {component: cluster-api, versions: v1.13.3, source: proxmox-pull-832, note: "The provider's release is not stated."}
      - {component: cluster-api, versions: v1.14.3, source: user-reports, note: "The provider's release is not stated."}
    ships:
      - {releases: 0.9, component: kube-vip, versions: v0.7.1, source: proxmox-tags, note: "In its example templates."}
    upgrades:
      - {releases: 0.9, from: v0.8.2..0.8, source: proxmox-migration, note: "Only from the latest v0.8."}
    defects:
      - releases: v0.8.0..v0.9.0
        problem: a change of image or size under a ClusterClass never rolls out, because the machine template's webhook refuses the dry run
        cure: use plain Cluster API objects, as Slipway does
        source: proxmox-issue-735
      - releases: v0.9.1
        problem: a change of image or size under a ClusterClass never rolls out, because the machine template's webhook refuses the dry run
        cure: use plain Cluster API objects, as Slipway does
        source: user-reports
        note: The first fixed release is unknown.

  - name: proxmox-ve
    role: platform
    releases:
      - {versions: [9.2], source: proxmox-ve-dates}
    lifecycle:
      - {releases: 8, endOfLife: 2026-08-31, source: proxmox-ve-dates}

  - name: proxmox-cloud-controller-manager
    role: addon
    upstream: {image: ghcr.io/sergelogvinov/proxmox-cloud-controller-manager}
    note: Its Kubernetes range is unknown.
    releases:
      - {versions: [v0.13.1], source: proxmox-cloud-controller-chart}

  - name: proxmox-cloud-controller-manager-chart
    role: chart
    upstream: {image: ghcr.io/sergelogvinov/charts/proxmox-cloud-controller-manager}
    releases:
      - {versions: [0.2.27], source: proxmox-cloud-controller-chart}
    ships:
      - {releases: 0.2.27, component: proxmox-cloud-controller-manager, versions: v0.13.1, source: proxmox-cloud-controller-chart}

  - name: proxmox-csi-plugin
    role: addon
    upstream: {image: ghcr.io/sergelogvinov/proxmox-csi-controller}
    note: Its Kubernetes range is unknown.
    releases:
      - {versions: [v0.19.1], source: proxmox-csi-chart}

  - name: proxmox-csi-plugin-chart
    role: chart
    upstream: {image: ghcr.io/sergelogvinov/charts/proxmox-csi-plugin}
    releases:
      - {versions: [0.5.9], source: proxmox-csi-chart}
    ships:
      - {releases: 0.5.9, component: proxmox-csi-plugin, versions: v0.19.1, source: proxmox-csi-chart}
