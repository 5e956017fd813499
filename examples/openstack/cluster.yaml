apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: prod
spec:
  site: cloud
  version: "1.35"
  controlPlane:
    replicas: 3
    size: {flavor: m1.medium}
    openstack:
      etcdVolume: {size: 10Gi, type: fast}
  nodeGroups:
    - name: default
      replicas: 2
      zone: east
      size: {cpu: 4, memory: 8Gi, disk: 100Gi}
