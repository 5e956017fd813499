# A Site that lets its clusters patch two fields, and images for an upgrade.
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: local
spec:
  local: {}
  region: home
  allowedPatches:
    - {kind: KubeadmConfigTemplate, path: /spec/template/spec/postKubeadmCommands}
    - {kind: MachineDeployment, path: /spec/rollout/strategy/rollingUpdate}
---
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: local-debian-13-kube-v1.33.4
spec: {site: local, ref: debian-13-kube-v1.33.4, version: "1.33.4", os: debian}
---
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: local-debian-13-kube-v1.34.3
spec: {site: local, ref: debian-13-kube-v1.34.3, version: "1.34.3", os: debian}
