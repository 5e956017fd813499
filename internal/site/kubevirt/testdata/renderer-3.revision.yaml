id: 5f0c2a91be
renderer: 3
imageName: ubuntu
image: {site: virt, ref: "registry.example.org/ubuntu:v1.35.9", version: 1.35.9, os: ubuntu, arch: amd64, bootstrap: kubeadm}
groupImages:
  edge:
    name: pinned
    spec:
      {site: virt, version: 1.35.9, os: debian, arch: arm64, bootstrap: kubeadm,
       ref: "registry.example.org:5000/debian:v1.35.9@sha256:9f2c7d1e4b6a08355c1d0e7f3a9b8c6d2e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b"}
site:
  kubevirt: {serviceType: ClusterIP, allowedStorageClasses: [fast]}
cluster:
  site: virt
  version: "1.35"
  controlPlane: {replicas: 3, size: {cpu: 2, memory: 4Gi}}
  nodeGroups:
    - {name: edge, replicas: 2, image: pinned, zone: west, kubevirt: {storageClass: fast, nodeSelector: {rack: a}}, size: {cpu: 4, memory: 1.1Gi, disk: 30G}}
  network: {pods: 10.244.0.0/16, services: 10.96.0.0/16, domain: cluster.local}
  addons:
    network: {enabled: true, plugin: cilium}
    csrApprover: {enabled: true}
    metricsServer: {enabled: true}
