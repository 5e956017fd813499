# The provider connects without authentication: let only the manager reach port 16509.
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: kvm
spec:
  libvirt:
    uri: qemu+tcp://kvm.example.org/system
    storagePool: kubernetes
    network: kubernetes  # see host/network.xml
  networks:
    - name: lab
      cidr: 192.0.2.0/24
      gateway: 192.0.2.1
      dns: [192.0.2.1]
      endpointAddresses: [192.0.2.10-192.0.2.19]
      dhcp: true
      serviceAddresses: [192.0.2.200-192.0.2.250]
---
# The ref is the path of a volume. "virsh vol-list kubernetes" shows them.
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: ubuntu-1-35
spec:
  site: kvm
  ref: /var/lib/libvirt/kubernetes/ubuntu-2404-kube-v1.35.9.qcow2
  version: 1.35.9
  os: ubuntu
