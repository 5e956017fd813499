id: 5f0c2a91be
renderer: 3
imageName: ubuntu
image: {site: vcenter, ref: ubuntu-2404-kube-v1.35.9, version: 1.35.9, os: ubuntu, arch: amd64, bootstrap: kubeadm}
groupImages:
  edge:
    name: flatcar
    spec: {site: vcenter, ref: templates/flatcar-kube-v1.35.9, version: 1.35.9, os: flatcar, arch: amd64, bootstrap: kubeadm}
imageLocations:
  - {group: control-plane, ref: ubuntu-2404-kube-v1.35.9, id: 5029c4f1-7b1e-4c0a-9d53-0e6f2a8b7c11}
reserved: {network: lab, endpoint: 198.51.100.10, serviceAddresses: [198.51.100.32-198.51.100.39], nodeAddresses: [192.0.2.20-192.0.2.25, 192.0.2.40]}
site:
  vsphere:
    server: vcenter.example.org
    datacenter: emea/dc1
    resourcePool: east/Resources
    datastore: vsan-east
    network: VM Network
    zones: [{name: west, resourcePool: kubernetes, datastore: vsan-west}]
    allowedFolders: [edge]
    linkedClones: true
    maxMemoryPercent: 150
  networks:
    - name: lab
      cidr: 192.0.2.0/24
      gateway: 192.0.2.1
      dns: [192.0.2.2]
      bgp: {asn: 64512, peers: [{address: 192.0.2.4, asn: 64500}, {address: 192.0.2.3, asn: 64500}]}
      vsphere: {network: switches/vlan20}
cluster:
  site: vcenter
  version: "1.35"
  controlPlane: {replicas: 3, size: {cpu: 2, memory: 4Gi}}
  nodeGroups:
    - {name: edge, replicas: 2, image: flatcar, zone: west, vsphere: {folder: edge}, size: {cpu: 4, memory: 1.1Gi, disk: 30G}}
  network: {pods: 10.244.0.0/16, services: 10.96.0.0/16, domain: cluster.local, endpointName: api.example.org}
  addons:
    network: {enabled: true, plugin: cilium, asn: 64513}
    cloudController: {enabled: true}
    storage: {enabled: true}
    csrApprover: {enabled: true}
    metricsServer: {enabled: true}
