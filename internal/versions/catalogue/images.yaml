format: 1

sources:
  image-builder-pins:
    document: kubernetes-sigs/image-builder, the pinned tools and images at v0.1.55
    read: 2026-08-22
    evidence: first-hand

components:
  - name: image-builder
    role: tool
    upstream: {image: registry.k8s.io/scl-image-builder/cluster-node-image-builder-amd64}
    releases:
      - {versions: [v0.1.55], source: image-builder-pins}
    ships:
      - {releases: v0.1.55, component: packer, versions: 1.9.5, source: image-builder-pins}
      - {releases: v0.1.55, component: packer-plugin-proxmox, versions: v1.2.4, source: operator-pins}
      - {releases: v0.1.55, component: ansible-core, versions: 2.18.18, source: image-builder-pins}
      - {releases: v0.1.55, component: ubuntu, versions: 24.04.4, source: image-builder-pins}
      - {releases: v0.1.55, component: kubernetes, versions: v1.36.1, source: image-builder-pins, note: "Only a default, so always set the version."}

  - name: packer
    role: tool
    releases:
      - {versions: [1.9.5], source: image-builder-pins}

  - name: packer-plugin-proxmox
    role: tool
    releases:
      - {versions: [v1.2.4], source: operator-pins}

  - name: ansible-core
    role: tool
    releases:
      - {versions: [2.18.18], source: image-builder-pins}

  - name: ubuntu
    role: os
    releases:
      - {versions: [24.04.4], source: image-builder-pins}
