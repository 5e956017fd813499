# Before you apply this, store a token: slipway site login pve -f site.yaml
# Then store a second one, with --workloads.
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
  kamaji:
    host: default/hosting
  credentials: pve
  workloadCredentials: pve-workloads
  networks:
    - name: lab
      cidr: 192.0.2.0/24
      gateway: 192.0.2.1
      dns: [192.0.2.2]
      endpointAddresses: [192.0.2.10-192.0.2.19]
      nodeAddresses: [192.0.2.20-192.0.2.199]
      serviceAddresses: [192.0.2.200-192.0.2.250]
---
# The ref is the name of a template. "slipway image list" shows them.
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: ubuntu-1-35
spec:
  site: pve
  ref: ubuntu-2404-kube-v1.35.9
  version: 1.35.9
  os: ubuntu
