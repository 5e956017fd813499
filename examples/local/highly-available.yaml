# A cluster that survives the loss of a control-plane machine.
apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: ha
  namespace: default  # must be one of the Site's allowedNamespaces
spec:
  site: local
  version: "1.34.3"  # an exact patch; a minor takes the site's newest
  image: local-debian-13-kube-v1.34.3  # needed only where several images hold the version
  controlPlane:
    replicas: 3  # 1, 3, 5 or 7
    size: {cpu: 2, memory: 2Gi}
  nodeGroups:
    - name: web
      replicas: 2
      size: {cpu: 1, memory: 1Gi}
    - name: batch
      replicas: 1  # 0 keeps the group, with no machines
      size:
        cpu: 2
        memory: 2Gi  # a size needs its unit
        disk: 20Gi  # the local site does not limit disks, and warns of this
  network:
    pods: 10.32.0.0/16  # each node takes a /24
    services: 10.33.0.0/20
    domain: cluster.local
