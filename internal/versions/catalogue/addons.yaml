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
  cilium-upgrades:
    document: cilium/cilium, Documentation/operations/upgrade-warning.rst at v1.20.2
    read: 2026-12-25
    evidence: first-hand
  cilium-charts:
    document: cilium/charts, its packages
    read: 2026-12-25
    evidence: first-hand
  calico-charts:
    document: projectcalico/calico, charts/ at v3.32.1
    read: 2026-12-25
    evidence: first-hand
  csr-approver-chart:
    document: postfinance/kubelet-csr-approver, README.md and .github/workflows/publish.yaml at v1.2.14
    read: 2026-12-25
    evidence: first-hand
  metrics-server-chart:
    document: kubernetes-sigs/metrics-server, README.md, and Chart.yaml at metrics-server-helm-chart-3.13.1
    read: 2026-12-25
    evidence: first-hand
  traefik-chart:
    document: traefik/traefik-helm-chart, Chart.yaml at v41.3.0
    read: 2026-12-25
    evidence: first-hand
  flux-chart:
    document: fluxcd-community/helm-charts, Chart.yaml at flux2-2.18.3
    read: 2026-12-25
    evidence: first-hand
  flux-check:
    document: fluxcd/flux2, cmd/flux/check.go at v2.8.5
    read: 2026-12-25
    evidence: first-hand
  nfs-chart:
    document: kubernetes-csi/csi-driver-nfs, charts/
    read: 2026-12-25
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
      - {versions: [1.19.6], source: cilium-charts}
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
    upgrades:
      - {maxMinors: 1, source: cilium-upgrades}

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

  - name: kubelet-csr-approver-chart
    role: chart
    upstream: {helmRepository: "https://postfinance.github.io/kubelet-csr-approver", chart: kubelet-csr-approver}
    releases:
      - {versions: [1.2.14], source: csr-approver-chart}
    ships:
      - {component: kubelet-csr-approver, same: patch, source: csr-approver-chart}

  - name: calico
    role: addon
    upstream: {helmRepository: "https://docs.tigera.io/calico/charts", chart: tigera-operator}
    note: Its Kubernetes range is unknown.
    releases:
      - {versions: [v3.32.1], source: calico-charts}

  - name: calico-crds-chart
    role: chart
    upstream: {helmRepository: "https://docs.tigera.io/calico/charts", chart: crd.projectcalico.org.v1}
    releasedWith: calico

  - name: metrics-server-chart
    role: chart
    upstream: {helmRepository: "https://kubernetes-sigs.github.io/metrics-server", chart: metrics-server}
    releases:
      - {versions: [3.13.1], source: metrics-server-chart}
    declared:
      - {releases: 3.13, component: kubernetes, cluster: workload, versions: 1.31.., source: metrics-server-chart, note: "It ships metrics-server 0.8."}

  - name: traefik-chart
    role: chart
    upstream: {helmRepository: "https://traefik.github.io/charts", chart: traefik}
    releases:
      - {versions: [41.3.0], source: traefik-chart}
    declared:
      - {releases: 41, component: kubernetes, cluster: workload, versions: 1.25.., source: traefik-chart}

  - name: flux-chart
    role: chart
    upstream: {helmRepository: "https://fluxcd-community.github.io/helm-charts", chart: flux2}
    releases:
      - {versions: [2.18.3], source: flux-chart}
    declared:
      - {releases: 2.18, component: kubernetes, cluster: workload, versions: 1.33.., source: flux-check, note: "It ships Flux 2.8."}

  - name: csi-driver-nfs-chart
    role: chart
    upstream: {helmRepository: "https://kubernetes-csi.github.io/csi-driver-nfs", chart: csi-driver-nfs}
    note: Its Kubernetes range is unknown.
    releases:
      - {versions: [4.13.4], source: nfs-chart}
