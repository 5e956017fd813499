# Sidero Labs no longer develops Sidero Metal. It needs the manager in Kubernetes. hosts/ shows how servers are enrolled.
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: sidero
spec:
  sidero:
    serverClass: small
    allowedServerClasses: [large]
    interface: eth0
    installDisk: /dev/sda
  networks:
    - name: lab
      cidr: 192.0.2.0/24
      gateway: 192.0.2.1
      dns: [192.0.2.2]
      endpointAddresses: [192.0.2.10-192.0.2.19]
      dhcp: true
      serviceAddresses: [192.0.2.200-192.0.2.250]
---
# The ref is the Environment that the classes boot.
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: talos-1-12
spec:
  site: sidero
  ref: talos-v1.12.6
  os: talos
  talos: {version: 1.12.6}
