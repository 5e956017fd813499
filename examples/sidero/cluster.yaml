apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: prod
spec:
  site: sidero
  version: "1.35"
  bootstrap: talos
  controlPlane:
    replicas: 3
  nodeGroups:
    - name: default
      replicas: 2
      sidero: {serverClass: large}
