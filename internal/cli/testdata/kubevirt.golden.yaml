---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod
  namespace: default
spec:
  controlPlaneEndpoint:
    host: 192.0.2.10
    port: 6443
  controlPlaneServiceTemplate:
    metadata:
      labels:
        slipway.dev/cluster-id: 09875f1c65
      namespace: machines
    spec:
      type: ClusterIP
  infraClusterSecretRef:
    name: site-credentials-09875f1c65
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-control-plane-24c58f84
  namespace: default
spec:
  template:
    spec:
      virtualMachineBootstrapCheck:
        checkStrategy: none
      virtualMachineTemplate:
        metadata:
          labels:
            slipway.dev/cluster-id: 09875f1c65
          namespace: machines
        spec:
          dataVolumeTemplates:
          - metadata:
              labels:
                slipway.dev/cluster-id: 09875f1c65
              name: root
            spec:
              source:
                registry:
                  pullMethod: node
                  url: docker://registry.example.org/disks/ubuntu-2404:v1.35.9
              storage:
                resources:
                  requests:
                    storage: 40Gi
                storageClassName: ceph-block
          runStrategy: Always
          template:
            metadata:
              labels:
                slipway.dev/cluster-id: 09875f1c65
                slipway.dev/node-group: control-plane
            spec:
              affinity:
                podAntiAffinity:
                  preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          slipway.dev/cluster-id: 09875f1c65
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
              - multus:
                  networkName: lab
                name: default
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
        apiVersion: v1
        kind: Pod
        metadata:
          name: kube-vip
          namespace: kube-system
        spec:
          hostNetwork: true
          priorityClassName: system-node-critical
          hostAliases:
            - {ip: 127.0.0.1, hostnames: [kubernetes]}
          containers:
            - name: kube-vip
              image: ghcr.io/kube-vip/kube-vip:v1.2.4
              args: [manager, --prometheusHTTPServer=]
              env:
                - {name: address, value: "192.0.2.10"}
                - {name: port, value: "6443"}
                - {name: vip_subnet, value: "32"}
                - {name: vip_arp, value: "true"}
                - {name: cp_enable, value: "true"}
                - {name: cp_namespace, value: kube-system}
                - {name: vip_leaderelection, value: "true"}
                - {name: vip_leaseduration, value: "15"}
                - {name: vip_renewdeadline, value: "10"}
                - {name: vip_retryperiod, value: "2"}
              securityContext:
                capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}
              volumeMounts:
                - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf, readOnly: true}
          volumes:
            - name: kubeconfig
              hostPath:
                path: /etc/kubernetes/admin.conf
                type: File
      path: /etc/kubernetes/manifests/kube-vip.yaml
      permissions: "0600"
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
    postKubeadmCommands:
    - 'test -f /run/cluster-api/bootstrap-success.complete && sed -i ''s#path: /etc/kubernetes/super-admin.conf#path:
      /etc/kubernetes/admin.conf#'' /etc/kubernetes/manifests/kube-vip.yaml'
    preKubeadmCommands:
    - 'if grep -qs ''^kind: InitConfiguration'' /run/kubeadm/kubeadm.yaml /etc/kubeadm.yml;
      then sed -i ''s#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#''
      /etc/kubernetes/manifests/kube-vip.yaml; fi'
  machineNaming:
    template: prod-cp-{{ .random }}
  machineTemplate:
    spec:
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: KubevirtMachineTemplate
        name: prod-control-plane-24c58f84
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
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-f4f1fe71
  namespace: default
spec:
  template:
    spec:
      virtualMachineBootstrapCheck:
        checkStrategy: none
      virtualMachineTemplate:
        metadata:
          labels:
            slipway.dev/cluster-id: 09875f1c65
          namespace: machines
        spec:
          dataVolumeTemplates:
          - metadata:
              labels:
                slipway.dev/cluster-id: 09875f1c65
              name: root
            spec:
              source:
                registry:
                  pullMethod: node
                  url: docker://registry.example.org/disks/ubuntu-2404:v1.35.9
              storage:
                resources:
                  requests:
                    storage: 100Gi
                storageClassName: ceph-block
          runStrategy: Always
          template:
            metadata:
              labels:
                slipway.dev/cluster-id: 09875f1c65
                slipway.dev/node-group: default
            spec:
              affinity:
                podAntiAffinity:
                  preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          slipway.dev/cluster-id: 09875f1c65
                          slipway.dev/node-group: default
                      topologyKey: kubernetes.io/hostname
                    weight: 100
              architecture: amd64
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
                  guest: 16Gi
              evictionStrategy: External
              networks:
              - multus:
                  networkName: lab
                name: default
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
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-86482bf0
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
          name: prod-default-86482bf0
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: KubevirtMachineTemplate
        name: prod-default-f4f1fe71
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
    kind: KubeadmControlPlane
    name: prod-control-plane-264df
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: KubevirtCluster
    name: prod
