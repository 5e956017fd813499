# One region of an OpenStack cloud. "slipway init openstack" writes such a file.
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: cloud
spec:
  openstack:
    authURL: https://cloud.example.org:5000/v3
    region: RegionOne
    externalNetwork: public
    controlPlaneZones: [east, north, west]
    flavors:
      - {name: m1.medium, cpu: 2, memory: 4Gi}
      - {name: m1.large, cpu: 4, memory: 8Gi}
      - {name: m1.xlarge, cpu: 8, memory: 16Gi}
  credentials: cloud  # made by: slipway site login cloud
  workloadCredentials: cloud-workloads  # and by that with --workloads
---
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: cloud-ubuntu-1-35
spec:
  site: cloud
  ref: ubuntu-2404-kube-v1.35.9
  version: 1.35.9
  os: ubuntu
