# Before you apply this, log in: slipway site login vcenter -f site.yaml
# Then do so with --workloads, as a second user.
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: vcenter
spec:
  vsphere:
    server: vcenter.example.org
    datacenter: dc1
    resourcePool: east/Resources/kubernetes
    datastore: vsan-east
    folder: kubernetes
    network: VM Network
    zones:
      - name: east
      - {name: west, resourcePool: west/Resources/kubernetes, datastore: vsan-west}
    allowedDatastores: [nfs]  # volumes need one that both zones have
  credentials: vcenter
  workloadCredentials: vcenter-workloads
  networks:
    - name: lab
      cidr: 192.0.2.0/24
      gateway: 192.0.2.1
      dns: [192.0.2.2]
      endpointAddresses: [192.0.2.10-192.0.2.19]
      nodeAddresses: [192.0.2.20-192.0.2.199]  # or dhcp: true
      serviceAddresses: [192.0.2.200-192.0.2.250]
---
# The ref is the name or path of a template. "slipway image list" shows them.
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: ubuntu-1-35
spec:
  site: vcenter
  ref: ubuntu-2404-kube-v1.35.9
  version: 1.35.9
  os: ubuntu
