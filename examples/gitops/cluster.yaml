apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: prod
  namespace: default
  annotations:
    # Flux leaves the cluster alone if this file is deleted.
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  site: local
  version: "1.34"
  approval: Manual
  deletionProtection: true
  nodeGroups:
    - {name: default, replicas: 2}
  addons:
    # The new cluster then fills itself from another folder.
    flux:
      url: ssh://git@git.example.org/team/fleet.git
      path: workloads/prod
      deployKey: fleet-deploy-key
      sopsKey: fleet-sops-key
