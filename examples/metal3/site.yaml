# It needs the manager in Kubernetes, beside the Bare Metal Operator and Ironic. hosts/ shows how hosts are enrolled.
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: metal
spec:
  metal3:
    hostSelector: {example.org/pool: kubernetes}
    interface: eno1
  networks:
    - name: lab
      cidr: 192.0.2.0/24
      gateway: 192.0.2.1
      dns: [192.0.2.2]
      endpointAddresses: [192.0.2.10-192.0.2.19]
      nodeAddresses: [192.0.2.20-192.0.2.199]  # or dhcp: true
      serviceAddresses: [192.0.2.200-192.0.2.250]
---
# Each host downloads the source. The ref is only a name.
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: ubuntu-1-35
spec:
  site: metal
  ref: ubuntu-2404-kube-v1.35.9
  version: 1.35.9
  os: ubuntu
  source:
    url: http://images.example.org/ubuntu-2404-kube-v1.35.9.raw
    sha256: 9f2c7d1e4b6a08355c1d0e7f3a9b8c6d2e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b  # what sha256sum prints
