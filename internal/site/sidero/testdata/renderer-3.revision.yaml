id: 5f0c2a91be
renderer: 3
imageName: talos
image:
  {site: sidero, ref: talos-v1.12.6, version: 1.35.9, os: talos, arch: amd64, bootstrap: talos,
   talos: {version: 1.12.6, schematic: 376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba}}
reserved: {network: lab, endpoint: 192.0.2.10}
site:
  sidero: {serverClass: any, allowedServerClasses: [large], surge: false, interface: eno1, installDisk: /dev/nvme0n1}
  networks:
    - {name: lab, cidr: 192.0.2.0/24, gateway: 192.0.2.1, dns: [192.0.2.2], dhcp: true}
cluster:
  site: sidero
  version: "1.35"
  bootstrap: talos
  controlPlane: {replicas: 3, size: {cpu: 2, memory: 4Gi}}
  nodeGroups:
    - {name: edge, replicas: 2, sidero: {serverClass: large}, size: {cpu: 4, memory: 8Gi}}
  network: {pods: 10.244.0.0/16, services: 10.96.0.0/16, domain: cluster.local}
  addons:
    network: {enabled: true, plugin: cilium}
    talosCloudController: {enabled: true}
    metricsServer: {enabled: true}
