---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod
  namespace: default
spec:
  controlPlaneServiceTemplate:
    metadata:
      labels:
        slipway.dev/cluster-id: 5f0c2a91be
    spec:
      type: ClusterIP
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-control-plane-64edc2e5
  namespace: default
spec:
  template:
    spec:
      virtualMachineBootstrapCheck:
        checkStrategy: none
      virtualMachineTemplate:
        metadata:
          labels:
            slipway.dev/cluster-id: 5f0c2a91be
        spec:
          dataVolumeTemplates:
          - metadata:
              labels:
                slipway.dev/cluster-id: 5f0c2a91be
              name: root
            spec:
              source:
                registry:
                  pullMethod: node
                  url: docker://registry.example.org/ubuntu:v1.35.9
              storage:
                resources:
                  requests:
                    storage: 40Gi
          runStrategy: Always
          template:
            metadata:
              labels:
                slipway.dev/cluster-id: 5f0c2a91be
                slipway.dev/node-group: control-plane
            spec:
              affinity:
                podAntiAffinity:
                  preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          slipway.dev/cluster-id: 5f0c2a91be
                          slipway.dev/node-group: control-plane
                      topologyKey: kubernetes.io/hostname
                    weight: 100
              architecture: amd64
              domain:
                cpu:
                  cores: 2
                devices:
                  disks:
                  - disk:
                      bus: virtio
                    name: root
                  interfaces:
                  - bridge: {}
                    name: default
                  networkInterfaceMultiqueue: true
                memory:
                  guest: 4Gi
              evictionStrategy: External
              networks:
              - name: default
                pod: {}
              volumes:
              - dataVolume:
                  name: root
                name: root
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  annotations:
    controlplane.cluster.x-k8s.io/skip-kube-proxy: ""
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-control-plane-264df
  namespace: default
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: profiling
          value: "false"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
      controllerManager:
        extraArgs:
        - name: profiling
          value: "false"
      imageRepository: registry.k8s.io
      scheduler:
        extraArgs:
        - name: profiling
          value: "false"
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: rotate-server-certificates
          value: "true"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
      skipPhases:
      - addon/kube-proxy
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: rotate-server-certificates
          value: "true"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
  machineNaming:
    template: prod-cp-{{ .random }}
  machineTemplate:
    spec:
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: KubevirtMachineTemplate
        name: prod-control-plane-64edc2e5
  replicas: 3
  rollout:
    before:
      certificatesExpiryDays: 30
    strategy:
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
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-e02319af
  namespace: default
spec:
  template:
    spec:
      virtualMachineBootstrapCheck:
        checkStrategy: none
      virtualMachineTemplate:
        metadata:
          labels:
            slipway.dev/cluster-id: 5f0c2a91be
        spec:
          dataVolumeTemplates:
          - metadata:
              labels:
                slipway.dev/cluster-id: 5f0c2a91be
              name: root
            spec:
              source:
                registry:
                  pullMethod: node
                  url: docker://registry.example.org:5000/debian@sha256:9f2c7d1e4b6a08355c1d0e7f3a9b8c6d2e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b
              storage:
                resources:
                  requests:
                    storage: 28611Mi
                storageClassName: fast
          runStrategy: Always
          template:
            metadata:
              labels:
                slipway.dev/cluster-id: 5f0c2a91be
                slipway.dev/node-group: edge
            spec:
              affinity:
                podAntiAffinity:
                  preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          slipway.dev/cluster-id: 5f0c2a91be
                          slipway.dev/node-group: edge
                      topologyKey: kubernetes.io/hostname
                    weight: 100
              architecture: arm64
              domain:
                cpu:
                  cores: 4
                devices:
                  disks:
                  - disk:
                      bus: virtio
                    name: root
                  interfaces:
                  - bridge: {}
                    name: default
                  networkInterfaceMultiqueue: true
                memory:
                  guest: 1127Mi
              evictionStrategy: External
              networks:
              - name: default
                pod: {}
              nodeSelector:
                rack: a
                topology.kubernetes.io/zone: west
              volumes:
              - dataVolume:
                  name: root
                name: root
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-b8e46630
  namespace: default
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: rotate-server-certificates
            value: "true"
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
          - name: node-labels
            value: topology.kubernetes.io/zone=west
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
          kind: KubeadmConfigTemplate
          name: prod-edge-b8e46630
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: KubevirtMachineTemplate
        name: prod-edge-e02319af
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
    kind: KubeadmControlPlane
    name: prod-control-plane-264df
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: KubevirtCluster
    name: prod
