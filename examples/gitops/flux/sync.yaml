# For the cluster where Flux runs. It applies the folder clusters/ to the manager.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: fleet
  namespace: flux-system
spec:
  url: ssh://git@git.example.org/team/fleet.git
  ref: {branch: main}
  secretRef: {name: fleet-deploy-key}
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: clusters
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: fleet}
  path: ./clusters
  kubeConfig:
    secretRef: {name: slipway-manager}
  interval: 10m
  prune: true
  deletionPolicy: Orphan
  wait: true
  timeout: 30m
