---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod
  namespace: default
spec:
  cidr: 10.213.0.0/16
  directory: /var/lib/slipway-local
  id: 09875f1c65
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-control-plane-23575b14
  namespace: default
spec:
  template:
    spec:
      cpu: 2
      image: debian-13-kube-v1.34.3
      memory: 4Gi
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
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
    template: prod-cp-{{ .random }}
  machineTemplate:
    spec:
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: LocalMachineTemplate
        name: prod-control-plane-23575b14
  replicas: 1
  rollout:
    before:
      certificatesExpiryDays: 30
    strategy:
      type: RollingUpdate
  version: v1.34.3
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
      unhealthyLessThanOrEqualTo: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: prod
      cluster.x-k8s.io/control-plane: ""
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-e95539c8
  namespace: default
spec:
  template:
    spec:
      cpu: 2
      image: debian-13-kube-v1.34.3
      memory: 4Gi
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-c2e99eec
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
          kind: KubeadmConfigTemplate
          name: prod-default-c2e99eec
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: LocalMachineTemplate
        name: prod-default-e95539c8
      version: v1.34.3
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
    kind: KubeadmControlPlane
    name: prod-control-plane-264df
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: LocalCluster
    name: prod
