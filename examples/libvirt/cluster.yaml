apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: prod
spec:
  site: kvm
  version: "1.35"
  controlPlane:
    replicas: 3
    size: {cpu: 2, memory: 4Gi, disk: 40Gi}
  nodeGroups:
    - name: default
      replicas: 2
      size: {cpu: 4, memory: 8Gi, disk: 60Gi}
