# A small cluster: one control-plane machine and one worker.
apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: demo
spec:
  site: local
  version: "1.34"
  controlPlane:
    replicas: 1
  nodeGroups:
    - name: default
      replicas: 1
