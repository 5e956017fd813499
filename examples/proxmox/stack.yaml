# The providers for a Proxmox Site, on the Cluster API that they declare.
# "slipway versions solve proxmox -o yaml" writes such a file.
apiVersion: slipway.dev/v1
kind: Stack
metadata:
  name: default
spec:
  components:
    cluster-api:
      version: v1.12.11
    ipam-in-cluster:
      version: v1.1.1
    proxmox:
      version: v0.9.1
      variables:
        CAPMOX_LOGLEVEL: "2"
