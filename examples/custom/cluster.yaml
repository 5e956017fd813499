# Defaults for every cluster in the namespace that names this template.
apiVersion: slipway.dev/v1
kind: ClusterTemplate
metadata:
  name: standard
spec:
  site: local
  version: "1.33"
  approval: Manual  # hold changes that replace or remove machines
  healing:
    unhealthyAfter: 2m
    drainTimeout: 30m
  apiServer:
    extraArgs: {event-ttl: 2h}
  nodeGroups:
    - name: default
      size: {cpu: 1, memory: 1Gi}
---
apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: team
spec:
  clusterTemplate: standard
  deletionProtection: true
  nodeGroups:
    - name: default  # takes its size from the template
      replicas: 2
    - name: search
      role: data
      zone: rack-2
      labels: {example.org/disk: fast}
      taints:
        - {key: example.org/search, effect: NoSchedule}
  files:
    - path: /etc/search/limits.conf
      groups: [search]
      content: |
        max_open_files = 65536
  patches:
    - kind: KubeadmConfigTemplate
      group: search
      path: /spec/template/spec/postKubeadmCommands/-
      value: mkdir -p /srv/search
    - kind: MachineDeployment  # replace two machines at a time
      group: default
      path: /spec/rollout/strategy/rollingUpdate/maxSurge
      value: 2
