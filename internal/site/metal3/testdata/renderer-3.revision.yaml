id: 5f0c2a91be
renderer: 3
imageName: ubuntu
image:
  {site: metal, ref: ubuntu, version: 1.35.9, os: ubuntu, arch: amd64, bootstrap: kubeadm,
   source: {url: "http://images.example.org/ubuntu.qcow2", sha256: 9f2c7d1e4b6a08355c1d0e7f3a9b8c6d2e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b}}
reserved: {network: lab, endpoint: 192.0.2.10, nodeAddresses: [192.0.2.20-192.0.2.26]}
withoutSurge: [control-plane, edge]
site:
  metal3: {surge: true, interface: eth0}
  networks:
    - {name: lab, cidr: 192.0.2.0/24, gateway: 192.0.2.1, dns: [192.0.2.2], metal3: {interface: eno1, vlan: 20, mtu: 9000}}
cluster:
  site: metal
  version: "1.35"
  controlPlane: {replicas: 3, size: {cpu: 2, memory: 4Gi}}
  nodeGroups:
    - {name: edge, replicas: 2, zone: rack1, metal3: {hostSelector: {shape: large}}, size: {cpu: 4, memory: 8Gi}}
  network: {pods: 10.244.0.0/16, services: 10.96.0.0/16, domain: cluster.local}
  addons:
    network: {enabled: true, plugin: cilium}
    csrApprover: {enabled: true}
    metricsServer: {enabled: true}
