format: 1

sources:
  autoscaler-readme:
    document: kubernetes/autoscaler, its tags and cluster-autoscaler/README.md
    read: 2026-08-22
    evidence: first-hand
  autoscaler-references:
    document: kubernetes/autoscaler, cluster-autoscaler/cloudprovider/clusterapi/clusterapi_unstructured.go at each tag
    read: 2026-08-22
    evidence: first-hand
  autoscaler-chart:
    document: kubernetes/autoscaler, Chart.yaml at cluster-autoscaler-chart-9.59.0
    read: 2026-08-22
    evidence: first-hand
  cilium-1.18-compatibility:
    document: cilium/cilium, Documentation/network/kubernetes/compatibility.rst at v1.18.14
    read: unknown
    evidence: first-hand
  cilium-1.20-compatibility:
    document: a copy of Cilium's Kubernetes compatibility page for 1.20.4
    read: 2026-11-01
    evidence: second-hand
  cilium-chart:
    document: cilium/charts, cilium-1.20.0.tgz
    read: 2026-08-22
    evidence: first-hand
  cilium-dates:
    document: endoflife-date/endoflife.date, products/cilium.md
    read: 2026-08-22
    evidence: second-hand
  kube-vip-tags:
    document: kube-vip/kube-vip, its tags
    read: 2026-08-22
    evidence: first-hand
  csr-approver-tags:
    document: postfinance/kubelet-csr-approver, its tags
    read: 2026-08-22
    evidence: first-hand

components:
  - name: cluster-autoscaler
    role: addon
    upstream: {image: registry.k8s.io/autoscaling/cluster-autoscaler}
    releases:
      - {versions: [v1.30.7, v1.31.5, v1.32.7, v1.33.6, v1.34.5, v1.35.2, v1.36.1], source: autoscaler-readme}
      - {versions: [v1.30.6, v1.31.4, v1.32.3, v1.33.1, v1.34.0, v1.35.0], source: autoscaler-references, note: "Each minor's first that reads v1beta2 references. v1.36.1 reads them too."}
    declared:
      - {component: kubernetes, cluster: workload, same: minor, source: autoscaler-readme}
      - {releases: 1.30, component: cluster-autoscaler-chart, versions: 9.37.0.., source: autoscaler-readme}
      - {releases: 1.31, component: cluster-autoscaler-chart, versions: 9.38.0.., source: autoscaler-readme}
      - {releases: 1.32, component: cluster-autoscaler-chart, versions: 9.45.0.., source: autoscaler-readme}
      - {releases: 1.33, component: cluster-autoscaler-chart, versions: 9.47.0.., source: autoscaler-readme}
      - {releases: 1.34, component: cluster-autoscaler-chart, versions: 9.51.0.., source: autoscaler-readme}
    defects:
      - releases: 1.30..v1.30.5
        component: cluster-api
        versions: 1.11..
        problem: it cannot read the apiGroup references of Cluster API's v1beta2 objects
        cure: use v1.30.6 or a later patch
        source: autoscaler-references
      - releases: 1.31..v1.31.3
        component: cluster-api
        versions: 1.11..
        problem: it cannot read the apiGroup references of Cluster API's v1beta2 objects
        cure: use v1.31.4 or a later patch
        source: autoscaler-references
      - releases: 1.32..v1.32.2
        component: cluster-api
        versions: 1.11..
        problem: it cannot read the apiGroup references of Cluster API's v1beta2 objects
        cure: use v1.32.3 or a later patch
        source: autoscaler-references
      - releases: v1.33.0
        component: cluster-api
        versions: 1.11..
        problem: it cannot read the apiGroup references of Cluster API's v1beta2 objects
        cure: use v1.33.1 or a later patch
        source: autoscaler-references
      - releases: v1.35.0
        problem: it picks one API version for the whole infrastructure group, and never starts if a provider's templates are not served at it
        cure: use a release that looks up the version of each kind
        source: user-reports
        note: Seen with Cluster API v1.12.4. The first fixed release is unknown.

  - name: cluster-autoscaler-chart
    role: chart
    upstream: {helmRepository: "https://kubernetes.github.io/autoscaler", chart: cluster-autoscaler}
    releases:
      - {versions: [9.37.0, 9.38.0, 9.45.0, 9.47.0, 9.51.0], source: autoscaler-readme}
      - {versions: [9.59.0], source: autoscaler-chart}
    ships:
      - {releases: 9.59.0, component: cluster-autoscaler, versions: v1.35.0, source: autoscaler-chart, note: "Set the image tag to get another."}

  - name: cilium
    role: addon
    upstream: {helmRepository: "https://helm.cilium.io", chart: cilium}
    note: Its chart's kubeVersion is far looser than what is tested, and is left out.
    releases:
      - {versions: [1.18.14], source: cilium-1.18-compatibility}
      - {versions: [1.20.0], source: cilium-chart}
      - {versions: [1.20.2], source: operator-pins}
      - {versions: [1.20.4], source: cilium-1.20-compatibility}
    lifecycle:
      - {releases: 1.17, released: 2025-02-04, endOfLife: 2026-07-29, source: cilium-dates}
      - {releases: 1.18, released: 2025-07-29, source: cilium-dates}
      - {releases: 1.19, released: 2026-02-03, source: cilium-dates}
      - {releases: 1.20, released: 2026-07-29, source: cilium-dates}
    declared:
      - {releases: 1.18, component: kubernetes, cluster: workload, versions: 1.30..1.33, source: cilium-1.18-compatibility}
      - {releases: 1.19, component: kubernetes, cluster: workload, versions: 1.32..1.34, source: user-reports, note: "What two reports share: one says 1.31 to 1.34, the other 1.32 to 1.35."}
      - {releases: 1.20, component: kubernetes, cluster: workload, versions: 1.33..1.36, source: cilium-1.20-compatibility}
      - {releases: 1.21, component: kubernetes, cluster: workload, versions: 1.34..1.37, source: user-reports, note: "Of a pre-release."}

  - name: kube-vip
    role: addon
    upstream: {image: ghcr.io/kube-vip/kube-vip}
    note: Its Kubernetes range is unknown.
    releases:
      - {versions: [v0.6.4], source: vsphere-tags}
      - {versions: [v0.7.1], source: proxmox-tags}
      - {versions: [v0.9.0, v1.2.3], source: kube-vip-tags}
      - {versions: [v1.2.4], source: operator-pins}
    defects:
      - releases: v0.6.4
        component: kubernetes
        versions: 1.29..
        problem: its stock static pod cannot take its lease during the first boot, when admin.conf has no rights yet
        cure: give it super-admin.conf on the first node, during setup only
        source: user-reports

  - name: kubelet-csr-approver
    role: addon
    upstream: {image: ghcr.io/postfinance/kubelet-csr-approver}
    note: Its Kubernetes range is unknown.
    releases:
      - {versions: [v1.2.14], source: csr-approver-tags}
