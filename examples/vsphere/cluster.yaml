apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: prod
spec:
  site: vcenter
  version: "1.35"
  vsphere: {zone: east}
  controlPlane:
    replicas: 3
    size: {cpu: 2, memory: 4Gi, disk: 40Gi}
  nodeGroups:
    - name: east
      replicas: 2
      size: {cpu: 4, memory: 16Gi, disk: 100Gi}
    - name: west
      zone: west
      replicas: 2
      size: {cpu: 4, memory: 16Gi, disk: 100Gi}
