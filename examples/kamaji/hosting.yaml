# Apply this first. It runs Kamaji, its etcd, and the control planes of the Site's other clusters.
apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: hosting
spec:
  site: pve
  version: "1.35"
  deletionProtection: true
  controlPlane:
    replicas: 3
  nodeGroups:
    - name: default
      replicas: 3
      size: {cpu: 8, memory: 16Gi, disk: 60Gi}
  addons:
    kamaji: {enabled: true}
