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
# A template made from the Image Factory's nocloud image, here with the extension qemu-guest-agent.
# It holds no kubelet, so it serves each Kubernetes that this Talos runs.
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: talos-1-12
spec:
  site: pve
  ref: talos-v1.12.6
  os: talos
  talos:
    version: 1.12.6
    schematic: ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515
