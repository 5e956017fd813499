# A Site whose routers learn the API's and the Services' addresses by BGP.
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: pve
spec:
  proxmox:
    url: https://pve.example.org:8006
    nodes: [pve1, pve2, pve3]
    storage: ceph
    bridge: vmbr0
  credentials: pve
  workloadCredentials: pve-workloads
  networks:
    - name: routed
      cidr: 192.0.2.0/24
      gateway: 192.0.2.1
      dns: [192.0.2.2]
      nodeAddresses: [192.0.2.20-192.0.2.199]
      endpointAddresses: [198.51.100.1-198.51.100.20]
      serviceAddresses: [203.0.113.0/24]
      bgp:
        asn: 64600
        peers: [{address: 192.0.2.1, asn: 64512}]
---
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: ubuntu-1-35
spec:
  site: pve
  ref: ubuntu-2404-kube-v1.35.9
  version: 1.35.9
  os: ubuntu
