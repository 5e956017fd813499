# Its only machines are the two workers.
apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: team
spec:
  site: pve
  version: "1.35"
  controlPlane:
    type: kamaji
  nodeGroups:
    - name: default
      replicas: 2
      size: {cpu: 4, memory: 16Gi, disk: 100Gi}
