# Apply host-cluster/ in the host cluster, and log in: slipway site login virt -f site.yaml --from host.kubeconfig
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: virt
spec:
  kubevirt:
    server: https://host.example.org:6443  # without this and credentials: the manager's own cluster
    namespace: machines
    storageClass: ceph-block
  credentials: virt
  # Without networks, VMs are on the host's pod network, and the API is behind a Service.
  networks:
    - name: lab
      cidr: 192.0.2.0/24
      gateway: 192.0.2.1
      dns: [192.0.2.2]
      endpointAddresses: [192.0.2.10-192.0.2.19]
      dhcp: true
      serviceAddresses: [192.0.2.200-192.0.2.250]
      kubevirt: {attachment: lab}
---
# The ref is a container disk.
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: ubuntu-1-35
spec:
  site: virt
  ref: registry.example.org/disks/ubuntu-2404:v1.35.9
  version: 1.35.9
  os: ubuntu
