apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: prod
spec:
  site: metal
  version: "1.35"
  controlPlane:
    replicas: 3
    metal3:
      hostSelector: {example.org/shape: small}
  nodeGroups:
    - name: default
      replicas: 2
      size: {cpu: 32, memory: 120Gi}  # the least that each host must have
      metal3:
        hostSelector: {example.org/shape: large}
