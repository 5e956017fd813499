# The operator applies this. A tenant's repository holds only clusters.
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: local
spec:
  local: {}
---
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: debian-1-34
spec:
  site: local
  ref: debian-13-kube-v1.34.3
  version: 1.34.3
  os: debian
