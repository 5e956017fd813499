---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
kind: MetalCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod
  namespace: default
spec:
  controlPlaneEndpoint:
    host: 192.0.2.10
    port: 6443
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
kind: MetalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-control-plane-e6cc262c
  namespace: default
spec:
  template:
    spec:
      serverClassRef:
        apiVersion: metal.sidero.dev/v1alpha2
        kind: ServerClass
        name: any
---
apiVersion: controlplane.cluster.x-k8s.io/v1alpha3
kind: TalosControlPlane
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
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
                  "interface": "eno1",
                  "dhcp": true,
                  "vip": {
                    "ip": "192.0.2.10"
                  }
                }
              ]
            },
            "install": {
              "disk": "/dev/nvme0n1",
              "image": "factory.talos.dev/installer/376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba:v1.12.6"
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
    apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
    kind: MetalMachineTemplate
    name: prod-control-plane-e6cc262c
    namespace: default
  replicas: 3
  rolloutStrategy:
    rollingUpdate:
      maxSurge: 0
    type: RollingUpdate
  version: v1.35.9
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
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
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha3
kind: MetalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-65bcfb55
  namespace: default
spec:
  template:
    spec:
      serverClassRef:
        apiVersion: metal.sidero.dev/v1alpha2
        kind: ServerClass
        name: large
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-6f030d8a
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
            "install": {
              "disk": "/dev/nvme0n1",
              "image": "factory.talos.dev/installer/376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba:v1.12.6"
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
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-fee58
  namespace: default
spec:
  clusterName: prod
  deletion:
    order: Oldest
  machineNaming:
    template: prod-edge-{{ .random }}
  replicas: 2
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: prod
      cluster.x-k8s.io/deployment-name: prod-edge-fee58
      slipway.dev/node-group: edge
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: prod
        cluster.x-k8s.io/deployment-name: prod-edge-fee58
        slipway.dev/node-group: edge
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: TalosConfigTemplate
          name: prod-edge-6f030d8a
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: MetalMachineTemplate
        name: prod-edge-65bcfb55
      version: v1.35.9
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-fee58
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
      cluster.x-k8s.io/deployment-name: prod-edge-fee58
      slipway.dev/node-group: edge
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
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
    kind: MetalCluster
    name: prod
