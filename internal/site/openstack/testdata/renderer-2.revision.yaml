id: 5f0c2a91be
renderer: 2
imageName: ubuntu
image: {site: cloud, ref: ubuntu-2404-kube-v1.35.9, version: 1.35.9, os: ubuntu, arch: amd64, bootstrap: kubeadm}
groupImages:
  edge:
    name: flatcar
    spec: {site: cloud, ref: flatcar-kube-v1.35.9, version: 1.35.9, os: flatcar, arch: amd64, bootstrap: kubeadm}
imageLocations:
  - {group: control-plane, ref: ubuntu-2404-kube-v1.35.9, id: 0b5c3a52-7d0e-4c1f-9a55-2f6f1f1b7c11}
site:
  openstack:
    authURL: https://cloud.example.org:5000/v3
    region: RegionOne
    interface: public
    flavors: [{name: m1.medium, cpu: 2, memory: 4Gi}, {name: m1.large, cpu: 4, memory: 8Gi}]
    externalNetwork: public
    nodeCIDR: 10.6.0.0/22
    dns: [192.0.2.2]
    loadBalancer: true
    loadBalancerProvider: ovn
    controlPlaneZones: [west, east]
    securityGroups: [ssh, monitoring]
    keyPair: laptop
cluster:
  site: cloud
  version: "1.35"
  controlPlane: {replicas: 3, size: {flavor: m1.medium}, openstack: {serverGroup: apart, etcdVolume: {size: 10Gi, type: fast, inMachineZone: true}}}
  nodeGroups:
    - {name: edge, replicas: 2, image: flatcar, zone: east, openstack: {containerVolume: {size: 50Gi}}, size: {cpu: 3, memory: 6Gi, disk: 30G}}
  network: {pods: 10.244.0.0/16, services: 10.96.0.0/16, domain: cluster.local}
