---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod
  namespace: default
spec:
  allowedNodes:
  - pve1
  - pve2
  - pve3
  controlPlaneEndpoint:
    host: 192.0.2.10
    port: 6443
  credentialsRef:
    name: site-credentials-09875f1c65
  dnsServers:
  - 192.0.2.2
  ipv4Config:
    addresses:
    - 192.0.2.20-192.0.2.26
    gateway: 192.0.2.1
    prefix: 24
  schedulerHints:
    memoryAdjustment: 100
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-control-plane-39bf97ec
  namespace: default
spec:
  template:
    spec:
      checks:
        skipCloudInitStatus: true
        skipQemuGuestAgent: true
      description: Made by Slipway from talos-v1.12.6
      disks:
        bootVolume:
          disk: scsi0
          sizeGb: 40
      full: true
      memoryMiB: 4096
      metadataSettings:
        providerIDInjection: true
      network:
        networkDevices:
        - bridge: vmbr0
          model: virtio
          name: net0
      numCores: 2
      numSockets: 1
      storage: ceph
      tags:
      - slipway-09875f1c65
      templateSelector:
        matchPolicy: uniqueSubset
        matchTags:
        - talos-v1.12.6
      vmIDRange:
        end: 100999
        start: 100000
---
apiVersion: controlplane.cluster.x-k8s.io/v1alpha3
kind: TalosControlPlane
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-cp
  namespace: default
spec:
  controlPlaneConfig:
    controlplane:
      generateType: controlplane
      hostname:
        source: MachineName
      strategicPatches:
      - |
        {
          "machine": {
            "kubelet": {
              "extraArgs": {
                "rotate-server-certificates": "true"
              },
              "nodeIP": {
                "validSubnets": [
                  "192.0.2.0/24"
                ]
              }
            },
            "network": {
              "interfaces": [
                {
                  "deviceSelector": {
                    "physical": true
                  },
                  "vip": {
                    "ip": "192.0.2.10"
                  }
                }
              ]
            },
            "features": {
              "kubePrism": {
                "enabled": true
              },
              "kubernetesTalosAPIAccess": {
                "enabled": true,
                "allowedRoles": [
                  "os:reader"
                ],
                "allowedKubernetesNamespaces": [
                  "kube-system"
                ]
              }
            }
          },
          "cluster": {
            "network": {
              "cni": {
                "name": "none"
              }
            },
            "proxy": {
              "disabled": true
            },
            "externalCloudProvider": {
              "enabled": true
            },
            "etcd": {
              "advertisedSubnets": [
                "192.0.2.0/24"
              ]
            },
            "apiServer": {
              "certSANs": [
                "192.0.2.10"
              ]
            }
          }
        }
      talosVersion: v1.12
  infrastructureTemplate:
    apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
    kind: ProxmoxMachineTemplate
    name: prod-control-plane-39bf97ec
    namespace: default
  replicas: 3
  rolloutStrategy:
    rollingUpdate:
      maxSurge: 1
    type: RollingUpdate
  version: v1.35.9
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-control-plane-264df
  namespace: default
spec:
  checks:
    nodeStartupTimeoutSeconds: 1200
    unhealthyNodeConditions:
    - status: "False"
      timeoutSeconds: 300
      type: Ready
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
  clusterName: prod
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: prod
      cluster.x-k8s.io/control-plane: ""
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-a3010a27
  namespace: default
spec:
  template:
    spec:
      checks:
        skipCloudInitStatus: true
        skipQemuGuestAgent: true
      description: Made by Slipway from talos-v1.12.6
      disks:
        bootVolume:
          disk: scsi0
          sizeGb: 100
      full: true
      memoryMiB: 16384
      metadataSettings:
        providerIDInjection: true
      network:
        networkDevices:
        - bridge: vmbr0
          model: virtio
          name: net0
      numCores: 4
      numSockets: 1
      storage: ceph
      tags:
      - slipway-09875f1c65
      templateSelector:
        matchPolicy: uniqueSubset
        matchTags:
        - talos-v1.12.6
      vmIDRange:
        end: 100999
        start: 100000
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-d1ac6fe8
  namespace: default
spec:
  template:
    spec:
      generateType: worker
      hostname:
        source: MachineName
      strategicPatches:
      - |
        {
          "machine": {
            "kubelet": {
              "extraArgs": {
                "rotate-server-certificates": "true"
              },
              "extraConfig": {
                "registerWithTaints": [
                  {
                    "key": "node.cluster.x-k8s.io/uninitialized",
                    "effect": "NoSchedule"
                  }
                ]
              },
              "nodeIP": {
                "validSubnets": [
                  "192.0.2.0/24"
                ]
              }
            },
            "features": {
              "kubePrism": {
                "enabled": true
              }
            }
          },
          "cluster": {
            "network": {
              "cni": {
                "name": "none"
              }
            },
            "externalCloudProvider": {
              "enabled": true
            }
          }
        }
      talosVersion: v1.12
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-7a654
  namespace: default
spec:
  clusterName: prod
  deletion:
    order: Oldest
  machineNaming:
    template: prod-default-{{ .random }}
  replicas: 2
  rollout:
    strategy:
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: prod
      cluster.x-k8s.io/deployment-name: prod-default-7a654
      slipway.dev/node-group: default
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: prod
        cluster.x-k8s.io/deployment-name: prod-default-7a654
        slipway.dev/node-group: default
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: TalosConfigTemplate
          name: prod-default-d1ac6fe8
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ProxmoxMachineTemplate
        name: prod-default-a3010a27
      version: v1.35.9
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-7a654
  namespace: default
spec:
  checks:
    nodeStartupTimeoutSeconds: 1200
    unhealthyNodeConditions:
    - status: "False"
      timeoutSeconds: 300
      type: Ready
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
  clusterName: prod
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: prod
      cluster.x-k8s.io/deployment-name: prod-default-7a654
      slipway.dev/node-group: default
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod
  namespace: default
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
      - 10.244.0.0/16
    serviceDomain: cluster.local
    services:
      cidrBlocks:
      - 10.96.0.0/16
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: TalosControlPlane
    name: prod-cp
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: ProxmoxCluster
    name: prod
