---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team
  namespace: default
spec:
  cidr: 10.213.0.0/16
  directory: /var/lib/slipway-local
  id: 1fe04a0033
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-control-plane-744a9edc
  namespace: default
spec:
  template:
    spec:
      cpu: 2
      image: debian-13-kube-v1.33.4
      memory: 4Gi
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-control-plane-b3906
  namespace: default
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: event-ttl
          value: 2h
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
    files:
    - content: |
        ---
        apiVersion: kubeproxy.config.k8s.io/v1alpha1
        kind: KubeProxyConfiguration
        conntrack:
          maxPerCore: 0
      path: /etc/slipway/kube-proxy.yaml
      permissions: "0644"
    initConfiguration:
      nodeRegistration:
        ignorePreflightErrors:
        - SystemVerification
        imagePullPolicy: IfNotPresent
        kubeletExtraArgs:
        - name: provider-id
          value: slipway:///{{ ds.meta_data.local_hostname }}
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
        name: '{{ ds.meta_data.local_hostname }}'
    joinConfiguration:
      nodeRegistration:
        ignorePreflightErrors:
        - SystemVerification
        imagePullPolicy: IfNotPresent
        kubeletExtraArgs:
        - name: provider-id
          value: slipway:///{{ ds.meta_data.local_hostname }}
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
        name: '{{ ds.meta_data.local_hostname }}'
    preKubeadmCommands:
    - '[ ! -f /run/kubeadm/kubeadm.yaml ] || cat /etc/slipway/kube-proxy.yaml >> /run/kubeadm/kubeadm.yaml'
  machineNaming:
    template: team-cp-{{ .random }}
  machineTemplate:
    spec:
      deletion:
        nodeDrainTimeoutSeconds: 1800
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: LocalMachineTemplate
        name: team-control-plane-744a9edc
  replicas: 1
  rollout:
    before:
      certificatesExpiryDays: 30
    strategy:
      type: RollingUpdate
  version: v1.33.4
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-control-plane-b3906
  namespace: default
spec:
  checks:
    nodeStartupTimeoutSeconds: 1200
    unhealthyNodeConditions:
    - status: "False"
      timeoutSeconds: 120
      type: Ready
    - status: Unknown
      timeoutSeconds: 120
      type: Ready
  clusterName: team
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: team
      cluster.x-k8s.io/control-plane: ""
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-default-fa49d0cb
  namespace: default
spec:
  template:
    spec:
      cpu: 1
      image: debian-13-kube-v1.33.4
      memory: 1Gi
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-default-df4dd423
  namespace: default
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          ignorePreflightErrors:
          - SystemVerification
          imagePullPolicy: IfNotPresent
          kubeletExtraArgs:
          - name: provider-id
            value: slipway:///{{ ds.meta_data.local_hostname }}
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
          name: '{{ ds.meta_data.local_hostname }}'
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-default-a2f56
  namespace: default
spec:
  clusterName: team
  deletion:
    order: Oldest
  machineNaming:
    template: team-default-{{ .random }}
  replicas: 2
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 2
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: team
      cluster.x-k8s.io/deployment-name: team-default-a2f56
      slipway.dev/node-group: default
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: team
        cluster.x-k8s.io/deployment-name: team-default-a2f56
        slipway.dev/node-group: default
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: team-default-df4dd423
      clusterName: team
      deletion:
        nodeDrainTimeoutSeconds: 1800
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: LocalMachineTemplate
        name: team-default-fa49d0cb
      version: v1.33.4
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-default-a2f56
  namespace: default
spec:
  checks:
    nodeStartupTimeoutSeconds: 1200
    unhealthyNodeConditions:
    - status: "False"
      timeoutSeconds: 120
      type: Ready
    - status: Unknown
      timeoutSeconds: 120
      type: Ready
  clusterName: team
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: team
      cluster.x-k8s.io/deployment-name: team-default-a2f56
      slipway.dev/node-group: default
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-search-bb2a4564
  namespace: default
spec:
  template:
    spec:
      cpu: 2
      image: debian-13-kube-v1.33.4
      memory: 4Gi
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-search-b6f9c7d7
  namespace: default
spec:
  template:
    spec:
      files:
      - content: bWF4X29wZW5fZmlsZXMgPSA2NTUzNgo=
        encoding: base64
        path: /etc/search/limits.conf
        permissions: "0644"
      joinConfiguration:
        nodeRegistration:
          ignorePreflightErrors:
          - SystemVerification
          imagePullPolicy: IfNotPresent
          kubeletExtraArgs:
          - name: provider-id
            value: slipway:///{{ ds.meta_data.local_hostname }}
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
          name: '{{ ds.meta_data.local_hostname }}'
      postKubeadmCommands:
      - mkdir -p /srv/search
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-search-fcba0
  namespace: default
spec:
  clusterName: team
  deletion:
    order: Oldest
  machineNaming:
    template: team-search-{{ .random }}
  replicas: 1
  rollout:
    strategy:
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: team
      cluster.x-k8s.io/deployment-name: team-search-fcba0
      slipway.dev/node-group: search
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: team
        cluster.x-k8s.io/deployment-name: team-search-fcba0
        slipway.dev/node-group: search
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: team-search-b6f9c7d7
      clusterName: team
      deletion:
        nodeDrainTimeoutSeconds: 1800
        nodeVolumeDetachTimeoutSeconds: 600
      failureDomain: rack-2
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: LocalMachineTemplate
        name: team-search-bb2a4564
      version: v1.33.4
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-search-fcba0
  namespace: default
spec:
  checks:
    nodeStartupTimeoutSeconds: 1200
    unhealthyNodeConditions:
    - status: "False"
      timeoutSeconds: 120
      type: Ready
    - status: Unknown
      timeoutSeconds: 120
      type: Ready
  clusterName: team
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: team
      cluster.x-k8s.io/deployment-name: team-search-fcba0
      slipway.dev/node-group: search
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team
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
    name: team-control-plane-b3906
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: LocalCluster
    name: team
