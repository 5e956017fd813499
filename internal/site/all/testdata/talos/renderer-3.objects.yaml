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
  name: prod-control-plane-767720e2
  namespace: default
spec:
  template:
    spec:
      checks:
        skipCloudInitStatus: true
        skipQemuGuestAgent: true
      description: Made by Slipway from talos-v1.12.6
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
                "max-pods": "200",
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
            },
            "files": [
              {
                "op": "create",
                "path": "/var/etc/odd",
                "permissions": 384,
                "content": "plain\n"
              },
              {
                "op": "create",
                "path": "/var/etc/slipway/oidc-ca.crt",
                "permissions": 420,
                "content": "-----BEGIN CERTIFICATE-----\nYXV0aG9yaXR5\n-----END CERTIFICATE-----\n"
              },
              {
                "op": "create",
                "path": "/var/etc/slipway/authorities/site.crt",
                "permissions": 420,
                "content": "-----BEGIN CERTIFICATE-----\nYXV0aG9yaXR5\n-----END CERTIFICATE-----\n"
              }
            ],
            "env": {
              "HTTPS_PROXY": "http://proxy.example.org:3128",
              "NO_PROXY": ".cluster.local,.svc,10.244.0.0/16,10.96.0.0/16,127.0.0.0/8,169.254.0.0/16,192.0.2.0/24,192.0.2.10,localhost",
              "https_proxy": "http://proxy.example.org:3128",
              "no_proxy": ".cluster.local,.svc,10.244.0.0/16,10.96.0.0/16,127.0.0.0/8,169.254.0.0/16,192.0.2.0/24,192.0.2.10,localhost"
            },
            "time": {
              "servers": [
                "time.example.org"
              ]
            },
            "registries": {
              "mirrors": {
                "docker.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/docker.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "factory.talos.dev": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/factory.talos.dev"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "gcr.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/gcr.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "ghcr.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/ghcr.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "mcr.microsoft.com": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/mcr.microsoft.com"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "mirror.example.org:5000": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "public.ecr.aws": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/public.ecr.aws"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "quay.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/quay.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "registry.k8s.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/registry.k8s.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                }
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
            },
            "discovery": {
              "enabled": false
            },
            "etcd": {
              "advertisedSubnets": [
                "192.0.2.0/24"
              ]
            },
            "apiServer": {
              "extraArgs": {
                "audit-log-maxage": "30",
                "audit-log-maxbackup": "10",
                "audit-log-maxsize": "100",
                "enable-admission-plugins": "AlwaysPullImages,NodeRestriction",
                "oidc-ca-file": "/var/etc/slipway/oidc-ca.crt",
                "oidc-client-id": "prod",
                "oidc-groups-claim": "groups",
                "oidc-groups-prefix": "oidc:",
                "oidc-issuer-url": "https://id.example.org",
                "oidc-username-claim": "sub",
                "oidc-username-prefix": "oidc:",
                "v": "2"
              },
              "certSANs": [
                "192.0.2.10",
                "api.example.org"
              ],
              "env": {
                "HTTPS_PROXY": "http://proxy.example.org:3128",
                "NO_PROXY": ".cluster.local,.svc,10.244.0.0/16,10.96.0.0/16,127.0.0.0/8,169.254.0.0/16,192.0.2.0/24,192.0.2.10,localhost",
                "SSL_CERT_DIR": "/var/etc/slipway/authorities",
                "https_proxy": "http://proxy.example.org:3128",
                "no_proxy": ".cluster.local,.svc,10.244.0.0/16,10.96.0.0/16,127.0.0.0/8,169.254.0.0/16,192.0.2.0/24,192.0.2.10,localhost"
              },
              "extraVolumes": [
                {
                  "hostPath": "/var/etc/slipway",
                  "mountPath": "/var/etc/slipway",
                  "readonly": true
                }
              ],
              "auditPolicy": {
                "apiVersion": "audit.k8s.io/v1",
                "kind": "Policy",
                "omitManagedFields": true,
                "omitStages": [
                  "RequestReceived"
                ],
                "rules": [
                  {
                    "level": "None",
                    "nonResourceURLs": [
                      "/healthz*",
                      "/livez*",
                      "/readyz*",
                      "/version"
                    ]
                  },
                  {
                    "level": "None",
                    "resources": [
                      {
                        "group": "coordination.k8s.io",
                        "resources": [
                          "leases"
                        ]
                      },
                      {
                        "group": "",
                        "resources": [
                          "nodes/status"
                        ]
                      }
                    ],
                    "userGroups": [
                      "system:nodes"
                    ],
                    "verbs": [
                      "get",
                      "update",
                      "patch"
                    ]
                  },
                  {
                    "level": "None",
                    "resources": [
                      {
                        "group": "coordination.k8s.io",
                        "resources": [
                          "leases"
                        ]
                      }
                    ],
                    "users": [
                      "system:apiserver",
                      "system:kube-controller-manager",
                      "system:kube-scheduler"
                    ]
                  },
                  {
                    "level": "Metadata",
                    "resources": [
                      {
                        "group": "",
                        "resources": [
                          "secrets",
                          "configmaps",
                          "serviceaccounts/token"
                        ]
                      },
                      {
                        "group": "authentication.k8s.io"
                      }
                    ]
                  },
                  {
                    "level": "None",
                    "users": [
                      "system:apiserver",
                      "system:kube-controller-manager",
                      "system:kube-scheduler"
                    ],
                    "verbs": [
                      "get",
                      "list",
                      "watch"
                    ]
                  },
                  {
                    "level": "None",
                    "userGroups": [
                      "system:nodes"
                    ],
                    "verbs": [
                      "get",
                      "list",
                      "watch"
                    ]
                  },
                  {
                    "level": "Request",
                    "resources": [
                      {
                        "group": "rbac.authorization.k8s.io"
                      },
                      {
                        "group": "admissionregistration.k8s.io"
                      }
                    ],
                    "verbs": [
                      "create",
                      "update",
                      "patch",
                      "delete",
                      "deletecollection"
                    ]
                  },
                  {
                    "level": "Metadata"
                  }
                ]
              },
              "admissionControl": [
                {
                  "name": "PodSecurity",
                  "configuration": {
                    "exemptions": {
                      "namespaces": [
                        "calico-system",
                        "tigera-operator"
                      ]
                    }
                  }
                }
              ]
            },
            "controllerManager": {
              "extraArgs": {
                "v": "3"
              }
            },
            "scheduler": {
              "extraArgs": {
                "v": "4"
              }
            }
          }
        }
      - |
        {
          "apiVersion": "v1alpha1",
          "kind": "TrustedRootsConfig",
          "name": "slipway",
          "certificates": "-----BEGIN CERTIFICATE-----\nYXV0aG9yaXR5\n-----END CERTIFICATE-----\n"
        }
      - |
        {
          "apiVersion": "v1alpha1",
          "kind": "SideroLinkConfig",
          "apiUrl": "https://link.example.org:8099"
        }
      - |
        {
          "apiVersion": "v1alpha1",
          "kind": "EventSinkConfig",
          "endpoint": "[fd00::1]:8090"
        }
      - |
        {
          "apiVersion": "v1alpha1",
          "kind": "KmsgLogConfig",
          "name": "siderolink",
          "url": "tcp://[fd00::1]:8092"
        }
      talosVersion: v1.12
  infrastructureTemplate:
    apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
    kind: ProxmoxMachineTemplate
    name: prod-control-plane-767720e2
    namespace: default
  replicas: 3
  rolloutStrategy:
    rollingUpdate:
      maxSurge: 1
    type: RollingUpdate
  version: v1.32.13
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
  name: prod-web-5094186a
  namespace: default
spec:
  template:
    spec:
      checks:
        skipCloudInitStatus: true
        skipQemuGuestAgent: true
      description: Made by Slipway from talos-v1.12.6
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
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-web-7464f768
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
                "max-pods": "200",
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
            },
            "files": [
              {
                "op": "create",
                "path": "/var/etc/odd",
                "permissions": 384,
                "content": "plain\n"
              }
            ],
            "env": {
              "HTTPS_PROXY": "http://proxy.example.org:3128",
              "NO_PROXY": ".cluster.local,.svc,10.244.0.0/16,10.96.0.0/16,127.0.0.0/8,169.254.0.0/16,192.0.2.0/24,192.0.2.10,localhost",
              "https_proxy": "http://proxy.example.org:3128",
              "no_proxy": ".cluster.local,.svc,10.244.0.0/16,10.96.0.0/16,127.0.0.0/8,169.254.0.0/16,192.0.2.0/24,192.0.2.10,localhost"
            },
            "time": {
              "servers": [
                "time.example.org"
              ]
            },
            "registries": {
              "mirrors": {
                "docker.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/docker.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "factory.talos.dev": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/factory.talos.dev"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "gcr.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/gcr.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "ghcr.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/ghcr.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "mcr.microsoft.com": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/mcr.microsoft.com"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "mirror.example.org:5000": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "public.ecr.aws": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/public.ecr.aws"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "quay.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/quay.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                },
                "registry.k8s.io": {
                  "endpoints": [
                    "https://mirror.example.org:5000/v2/cache/registry.k8s.io"
                  ],
                  "overridePath": true,
                  "skipFallback": true
                }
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
            },
            "discovery": {
              "enabled": false
            }
          }
        }
      - |
        {
          "apiVersion": "v1alpha1",
          "kind": "TrustedRootsConfig",
          "name": "slipway",
          "certificates": "-----BEGIN CERTIFICATE-----\nYXV0aG9yaXR5\n-----END CERTIFICATE-----\n"
        }
      - |
        {
          "apiVersion": "v1alpha1",
          "kind": "SideroLinkConfig",
          "apiUrl": "https://link.example.org:8099"
        }
      - |
        {
          "apiVersion": "v1alpha1",
          "kind": "EventSinkConfig",
          "endpoint": "[fd00::1]:8090"
        }
      - |
        {
          "apiVersion": "v1alpha1",
          "kind": "KmsgLogConfig",
          "name": "siderolink",
          "url": "tcp://[fd00::1]:8092"
        }
      talosVersion: v1.12
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-web-6907a
  namespace: default
spec:
  clusterName: prod
  deletion:
    order: Oldest
  machineNaming:
    template: prod-web-{{ .random }}
  replicas: 2
  rollout:
    strategy:
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: prod
      cluster.x-k8s.io/deployment-name: prod-web-6907a
      slipway.dev/node-group: web
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: prod
        cluster.x-k8s.io/deployment-name: prod-web-6907a
        slipway.dev/node-group: web
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: TalosConfigTemplate
          name: prod-web-7464f768
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ProxmoxMachineTemplate
        name: prod-web-5094186a
      version: v1.32.13
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-web-6907a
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
      cluster.x-k8s.io/deployment-name: prod-web-6907a
      slipway.dev/node-group: web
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
