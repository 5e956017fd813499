id: 5f0c2a91be
renderer: 3
imageName: ubuntu
image: {site: pve, ref: ubuntu-2404-kube-v1.35.9, version: 1.35.9, os: ubuntu, arch: amd64, bootstrap: kubeadm}
groupImages:
  edge:
    name: flatcar
    spec: {site: pve, ref: flatcar-kube-v1.35.9, version: 1.35.9, os: flatcar, arch: amd64, bootstrap: kubeadm}
imageLocations:
  - {group: control-plane, ref: ubuntu-2404-kube-v1.35.9, id: "9001", host: pve1, disk: scsi0}
  - {group: edge, ref: flatcar-kube-v1.35.9, id: "9100", host: pve3, disk: virtio0}
reserved: {network: lab, endpoint: 198.51.100.10, serviceAddresses: [198.51.100.32-198.51.100.39], nodeAddresses: [192.0.2.20-192.0.2.25, 192.0.2.40], machineIDs: 100000-100999}
site:
  proxmox:
    url: https://pve.example.org:8006
    nodes: [pve3, pve1, pve2]
    storage: ceph
    allowedStorages: [local-lvm]
    bridge: vmbr0
    mtu: 9000
    pool: kubernetes
    maxMemoryPercent: 150
    vmIDs: 100000-999999
    vmIDsPerCluster: 1000
  networks:
    - name: lab
      cidr: 192.0.2.0/24
      gateway: 192.0.2.1
      dns: [192.0.2.2]
      bgp: {asn: 64512, peers: [{address: 192.0.2.4, asn: 64500}, {address: 192.0.2.3, asn: 64500}]}
      proxmox: {vlan: 20}
cluster:
  site: pve
  version: "1.35"
  controlPlane: {replicas: 3, size: {cpu: 2, memory: 4Gi}}
  nodeGroups:
    - {name: edge, replicas: 2, image: flatcar, zone: pve3, proxmox: {storage: local-lvm}, size: {cpu: 4, memory: 1.1Gi, disk: 30G}}
  network: {pods: 10.244.0.0/16, services: 10.96.0.0/16, domain: cluster.local, endpointName: api.example.org}
  addons:
    network: {enabled: true, plugin: cilium, asn: 64513}
    cloudController: {enabled: true}
    storage: {enabled: true}
    csrApprover: {enabled: true}
    metricsServer: {enabled: true}
