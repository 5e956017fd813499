id: 5f0c2a91be
renderer: 3
imageName: ubuntu
image: {site: kvm, ref: /images/ubuntu-2404-kube-v1.35.9.qcow2, version: 1.35.9, os: ubuntu, arch: amd64, bootstrap: kubeadm}
groupImages:
  edge:
    name: debian
    spec: {site: kvm, ref: /images/debian-kube-v1.35.9.raw, version: 1.35.9, os: debian, arch: amd64, bootstrap: kubeadm}
reserved: {network: lab, endpoint: 192.0.2.10}
site:
  libvirt: {uri: "qemu+tcp://kvm.example.org/system", storagePool: default, network: default, allowedStoragePools: [fast], maxMemoryPercent: 100}
  networks:
    - {name: lab, cidr: 192.0.2.0/24, gateway: 192.0.2.1, dns: [192.0.2.1], dhcp: true, libvirt: {network: kubernetes}}
cluster:
  site: kvm
  version: "1.35"
  controlPlane: {replicas: 3, size: {cpu: 2, memory: 4Gi}}
  nodeGroups:
    - {name: edge, replicas: 2, image: debian, libvirt: {storagePool: fast}, size: {cpu: 4, memory: 1.1Gi, disk: 30G}}
  network: {pods: 10.244.0.0/16, services: 10.96.0.0/16, domain: cluster.local, endpointName: api.example.org}
  addons:
    network: {enabled: true, plugin: cilium}
    csrApprover: {enabled: true}
    metricsServer: {enabled: true}
