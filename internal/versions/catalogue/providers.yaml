format: 1

sources:
  ipam-tags:
    document: kubernetes-sigs/cluster-api-ipam-provider-in-cluster, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-05
    evidence: first-hand
  kamaji-tags:
    document: clastix/cluster-api-control-plane-provider-kamaji, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-08-22
    evidence: first-hand
  kamaji-readme:
    document: clastix/cluster-api-control-plane-provider-kamaji, README.md
    read: 2026-08-22
    evidence: first-hand
  kamaji-operator-tags:
    document: clastix/kamaji, its tags, with internal/upgrade/kubeadm_version.go at each, its chart and docs/content/reference/versioning.md
    read: 2026-08-22
    evidence: first-hand
  helm-tags:
    document: kubernetes-sigs/cluster-api-addon-provider-helm, its tags, with metadata.yaml, go.mod and the CRDs at each
    read: 2026-08-22
    evidence: first-hand

components:
  - name: ipam-in-cluster
    role: ipam
    upstream:
      goModule: github.com/kubernetes-sigs/cluster-api-ipam-provider-in-cluster
      metadata: https://github.com/kubernetes-sigs/cluster-api-ipam-provider-in-cluster/releases/download/{version}/metadata.yaml
    note: It declares no Cluster API version.
    releases:
      - {versions: [v0.1.0, v1.0.0..v1.0.3, v1.1.0-rc.2], source: ipam-tags}
      - {versions: [v1.1.0], source: proxmox-migration}
      - {versions: [v1.1.1], source: operator-pins}
    contracts:
      - {releases: 0.1, implements: v1beta1, source: ipam-tags}
      - {releases: 1.0, implements: v1beta1, source: ipam-tags}
      - {releases: 1.1, implements: v1beta2, source: ipam-tags, note: "Read at v1.1.0-rc.2; metadata.yaml gives one contract to a whole minor."}
    builtAgainst:
      - {releases: v0.1.0, component: cluster-api, versions: v1.6.1, source: ipam-tags}
      - {releases: v1.0.0, component: cluster-api, versions: v1.8.5, source: ipam-tags}
      - {releases: v1.0.1..v1.0.2, component: cluster-api, versions: v1.9.5, source: ipam-tags}
      - {releases: v1.0.3, component: cluster-api, versions: v1.10.4, source: ipam-tags}
      - {releases: v1.1.0-rc.2, component: cluster-api, versions: v1.11.2, source: ipam-tags}

  - name: kamaji
    role: control-plane
    upstream:
      goModule: github.com/clastix/cluster-api-control-plane-provider-kamaji
      metadata: https://github.com/clastix/cluster-api-control-plane-provider-kamaji/releases/download/{version}/metadata.yaml
    note: It declares no Cluster API version. The contract of v0.21 is unknown.
    releases:
      - {versions: [v0.8.0, v0.11.0, v0.12.0, v0.14.2, v0.15.0, v0.17.0, v0.18.0, v0.19.0, v0.20.0], source: kamaji-tags, note: "The ends of the runs that were read."}
      - {versions: [v0.21.0], source: operator-candidates}
    contracts:
      - {releases: 0.8..0.19, implements: v1beta1, source: kamaji-tags}
      - {releases: 0.20, implements: v1beta2, source: kamaji-tags}
    declared:
      - {component: proxmox, versions: v0.6.0.., source: kamaji-readme}
      - {component: openstack, versions: v0.8.0.., source: kamaji-readme}
      - {component: vsphere, versions: v1.7.0.., source: kamaji-readme}
      - {component: kubevirt, versions: v0.1.7.., source: kamaji-readme}
      - {component: metal3, versions: v1.4.0.., source: kamaji-readme}
    builtAgainst:
      - {releases: v0.8.0..v0.11.0, component: cluster-api, versions: v1.6.4, source: kamaji-tags}
      - {releases: v0.12.0..v0.14.2, component: cluster-api, versions: v1.8.4, source: kamaji-tags}
      - {releases: v0.15.0..v0.17.0, component: cluster-api, versions: v1.10.1..v1.10.4, source: kamaji-tags}
      - {releases: v0.18.0..v0.19.0, component: cluster-api, versions: v1.11.6, source: kamaji-tags}
      - {releases: v0.20.0, component: cluster-api, versions: v1.13.2, source: kamaji-tags}
      - {releases: v0.21.0, component: cluster-api, versions: v1.13.4, source: operator-candidates}
    reported:
      - {releases: v0.21.0, component: kamaji-operator, versions: edge-26.2.5, source: operator-candidates, note: "A candidate pair, not yet run."}
      - {releases: v0.21.0, component: kamaji-etcd-chart, versions: 0.18.1, source: operator-candidates, note: "A candidate pair, not yet run."}

  - name: kamaji-operator
    role: platform
    upstream: {image: docker.io/clastix/kamaji}
    note: Kamaji itself, which has only edge releases.
    releases:
      - {versions: [edge-26.2.5], source: operator-candidates}
      - {versions: [26.8.2-edge], source: kamaji-operator-tags}
    declared:
      - {releases: 26.2..26.4, component: kubernetes, cluster: workload, versions: 1.30..1.35, source: kamaji-operator-tags}
      - {releases: 26.5..26.8, component: kubernetes, cluster: workload, versions: 1.30..1.36, source: kamaji-operator-tags, note: "It refuses a later minor than its own kubeadm's."}

  - name: kamaji-chart
    role: chart
    upstream: {helmRepository: "https://clastix.github.io/charts", chart: kamaji}
    note: Its makers publish each change under this one version. It brings the chart kamaji-etcd.
    releases:
      - {versions: [0.0.0+latest], source: kamaji-operator-tags}
    declared:
      - {releases: 0.0, component: kubernetes, cluster: workload, versions: 1.21.., source: kamaji-operator-tags}

  - name: kamaji-etcd-chart
    role: chart
    upstream: {helmRepository: "https://clastix.github.io/charts", chart: kamaji-etcd}
    releases:
      - {versions: [0.18.1], source: operator-candidates}
    ships:
      - {releases: 0.18.1, component: etcd, versions: 3.6.12, source: operator-candidates}

  - name: etcd
    role: addon
    releases:
      - {versions: [3.6.12], source: operator-candidates}

  - name: helm
    role: addon-provider
    upstream:
      goModule: github.com/kubernetes-sigs/cluster-api-addon-provider-helm
      metadata: https://github.com/kubernetes-sigs/cluster-api-addon-provider-helm/releases/download/{version}/metadata.yaml
    note: It declares no Cluster API version.
    releases:
      - {versions: [v0.2.0..v0.2.6, v0.3.0..v0.3.2, v0.4.0..v0.4.2, v0.5.0..v0.5.3, v0.6.0..v0.6.4], source: helm-tags}
    contracts:
      - {releases: 0.2..0.4, implements: v1beta1, source: helm-tags}
      - {releases: 0.5..0.6, implements: v1beta2, source: helm-tags}
    builtAgainst:
      - {releases: v0.2.0..v0.2.6, component: cluster-api, versions: v1.6.3..v1.8.4, source: helm-tags}
      - {releases: v0.3.0..v0.3.2, component: cluster-api, versions: v1.9.4..v1.9.9, source: helm-tags}
      - {releases: v0.4.0..v0.4.2, component: cluster-api, versions: v1.10.5..v1.10.8, source: helm-tags}
      - {releases: v0.5.0..v0.5.3, component: cluster-api, versions: v1.11.3..v1.11.4, source: helm-tags}
      - {releases: v0.6.0..v0.6.2, component: cluster-api, versions: v1.12.2..v1.12.4, source: helm-tags}
      - {releases: v0.6.3..v0.6.4, component: cluster-api, versions: v1.13.0, source: helm-tags}
