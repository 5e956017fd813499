format: 1

sources:
  kubernetes-dates:
    document: endoflife-date/endoflife.date, products/kubernetes.md at a70eca337, a community-kept list
    read: 2026-08-22
    evidence: second-hand
  kubernetes-skew:
    document: kubernetes/website, content/en/releases/version-skew-policy.md
    read: 2026-08-22
    evidence: first-hand
  k3s-notes:
    document: k3s-io/docs, docs/release-notes/v1.36.X.md, whose last entry is of 2026-08-27
    read: unknown
    evidence: first-hand

components:
  - name: kubernetes
    role: kubernetes
    upstream: {goModule: k8s.io/kubernetes}
    releases:
      - {versions: [v1.27.16, v1.28.15, v1.29.15, v1.30.14, v1.31.14, v1.32.13, v1.33.13, v1.34.11, v1.35.8, v1.36.4], source: kubernetes-dates}
      - {versions: [v1.36.0..v1.36.3], source: k3s-notes}
      - {versions: [v1.35.9, v1.37.0, v1.37.1], source: operator-pins}
    lifecycle:
      - {releases: 1.27, released: 2023-04-11, maintenance: 2024-04-28, endOfLife: 2024-06-28, source: kubernetes-dates}
      - {releases: 1.28, released: 2023-08-15, maintenance: 2024-08-28, endOfLife: 2024-10-28, source: kubernetes-dates}
      - {releases: 1.29, released: 2023-12-13, maintenance: 2024-12-28, endOfLife: 2025-02-28, source: kubernetes-dates}
      - {releases: 1.30, released: 2024-04-17, maintenance: 2025-04-28, endOfLife: 2025-07-15, source: kubernetes-dates}
      - {releases: 1.31, released: 2024-08-13, maintenance: 2025-08-28, endOfLife: 2025-11-11, source: kubernetes-dates}
      - {releases: 1.32, released: 2024-12-11, maintenance: 2025-12-28, endOfLife: 2026-02-28, source: kubernetes-dates}
      - {releases: 1.33, released: 2025-04-23, maintenance: 2026-04-28, endOfLife: 2026-06-28, source: kubernetes-dates}
      - {releases: 1.34, released: 2025-08-27, maintenance: 2026-08-27, endOfLife: 2026-10-27, source: kubernetes-dates}
      - {releases: 1.35, released: 2025-12-17, maintenance: 2026-12-28, endOfLife: 2027-02-28, source: kubernetes-dates}
      - {releases: 1.36, released: 2026-04-22, maintenance: 2027-04-28, endOfLife: 2027-06-28, source: kubernetes-dates}
    upgrades:
      - {maxMinors: 1, source: kubernetes-skew}
    skew:
      - {parts: [api-server], behind: 1, ahead: 1, source: kubernetes-skew}
      - {releases: ..1.24, parts: [kubelet, kube-proxy], behind: 2, source: kubernetes-skew}
      - {releases: 1.25.., parts: [kubelet, kube-proxy], behind: 3, source: kubernetes-skew}
      - {parts: [controller-manager, scheduler, cloud-controller-manager], behind: 1, source: kubernetes-skew}
      - {parts: [kubectl], behind: 1, ahead: 1, source: kubernetes-skew}

  - name: k3s
    role: distribution
    upstream: {image: docker.io/rancher/k3s}
    note: Its end-of-life dates are unknown.
    releases:
      - {versions: [v1.36.0+k3s1..v1.36.4+k3s1], source: k3s-notes}
      - {versions: [v1.35.8+k3s1, v1.37.0+k3s1], source: operator-pins}
    lifecycle:
      - {releases: v1.36.4+k3s1, released: 2026-08-27, source: k3s-notes}
    declared:
      - {component: kubernetes, cluster: management, same: patch, source: k3s-notes, note: "It is that Kubernetes."}
    upgrades:
      - {maxMinors: 1, source: kubernetes-skew}

  - name: management-kubernetes
    role: distribution
    note: The management cluster's Kubernetes, where that is not k3s.
    releasedWith: kubernetes
    declared:
      - {component: kubernetes, cluster: management, same: patch, source: kubernetes-skew, note: "It is that Kubernetes."}
    upgrades:
      - {maxMinors: 1, source: kubernetes-skew}
