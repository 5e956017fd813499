---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team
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
    name: site-credentials-1fe04a0033
  dnsServers:
  - 192.0.2.2
  ipv4Config:
    addresses:
    - 192.0.2.20-192.0.2.22
    gateway: 192.0.2.1
    prefix: 24
  schedulerHints:
    memoryAdjustment: 100
---
apiVersion: controlplane.cluster.x-k8s.io/v1alpha2
kind: KamajiControlPlane
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-control-plane-b3906
  namespace: default
spec:
  addons:
    coreDNS: {}
    konnectivity:
      agent:
        image: registry.k8s.io/kas-network-proxy/proxy-agent
        tolerations:
        - operator: Exists
      server:
        image: registry.k8s.io/kas-network-proxy/proxy-server
        port: 8132
  admissionControllers:
  - NodeRestriction
  apiServer:
    extraArgs:
    - --profiling=false
    - --tls-cipher-suites=TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
  controllerManager:
    extraArgs:
    - --profiling=false
  dataStoreName: default
  deployment:
    externalClusterReference:
      deploymentNamespace: hosted-control-planes
      kubeconfigSecretKey: value
      kubeconfigSecretName: hosting-kubeconfig
      kubeconfigSecretNamespace: default
    podAdditionalMetadata:
      labels:
        slipway.dev/cluster-id: 1fe04a0033
    topologySpreadConstraints:
    - labelSelector:
        matchLabels:
          slipway.dev/cluster-id: 1fe04a0033
      maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
  kubelet:
    configurationJSONPatches:
    - op: remove
      path: /crashLoopBackOff
    - op: remove
      path: /imagePullCredentialsVerificationPolicy
    preferredAddressTypes:
    - InternalIP
    - ExternalIP
    - Hostname
  network:
    serviceAddress: 192.0.2.10
    serviceAnnotations:
      kube-vip.io/loadbalancerIPs: 192.0.2.10
      lbipam.cilium.io/ips: 192.0.2.10
      metallb.io/loadBalancerIPs: 192.0.2.10
    serviceLabels:
      slipway.dev/hosted-endpoint: "true"
    serviceType: LoadBalancer
  registry: registry.k8s.io
  replicas: 2
  scheduler:
    extraArgs:
    - --profiling=false
  version: v1.35.9
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-default-50f3f23f
  namespace: default
spec:
  template:
    spec:
      description: Made by Slipway from ubuntu-2404-kube-v1.35.9
      disks:
        bootVolume:
          disk: scsi0
          sizeGb: 100
      full: true
      memoryMiB: 16384
      network:
        networkDevices:
        - bridge: vmbr0
          model: virtio
          name: net0
      numCores: 4
      numSockets: 1
      storage: ceph
      tags:
      - slipway-1fe04a0033
      templateSelector:
        matchPolicy: uniqueSubset
        matchTags:
        - ubuntu-2404-kube-v1.35.9
      vmIDRange:
        end: 100999
        start: 100000
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: team
    slipway.dev/cluster-id: 1fe04a0033
  name: team-default-c1346a4e
  namespace: default
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: provider-id
            value: proxmox://{{ ds.meta_data.instance_id }}
          - name: cloud-provider
            value: external
          - name: node-ip
            value: NODE_ADDRESS
          - name: rotate-server-certificates
            value: "true"
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
      preKubeadmCommands:
      - address=$(ip -4 -o route get 203.0.113.1 | sed -n 's/.* src \([0-9.]*\).*/\1/p')
        && test -n "$address" && sed -i "s/NODE_ADDRESS/$address/" /run/kubeadm/*.yaml
        || exit 1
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
          name: team-default-c1346a4e
      clusterName: team
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ProxmoxMachineTemplate
        name: team-default-50f3f23f
      version: v1.35.9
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
      timeoutSeconds: 300
      type: Ready
    - status: Unknown
      timeoutSeconds: 300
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
    kind: KamajiControlPlane
    name: team-control-plane-b3906
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: ProxmoxCluster
    name: team
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: hosting
    slipway.dev/cluster-id: 94e6e0dd94
  name: hosting
  namespace: default
spec:
  allowedNodes:
  - pve1
  - pve2
  - pve3
  controlPlaneEndpoint:
    host: 192.0.2.11
    port: 6443
  credentialsRef:
    name: site-credentials-94e6e0dd94
  dnsServers:
  - 192.0.2.2
  ipv4Config:
    addresses:
    - 192.0.2.23-192.0.2.30
    gateway: 192.0.2.1
    prefix: 24
  schedulerHints:
    memoryAdjustment: 100
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: hosting
    slipway.dev/cluster-id: 94e6e0dd94
  name: hosting-control-plane-07121851
  namespace: default
spec:
  template:
    spec:
      description: Made by Slipway from ubuntu-2404-kube-v1.35.9
      full: true
      memoryMiB: 4096
      network:
        networkDevices:
        - bridge: vmbr0
          model: virtio
          name: net0
      numCores: 2
      numSockets: 1
      storage: ceph
      tags:
      - slipway-94e6e0dd94
      templateSelector:
        matchPolicy: uniqueSubset
        matchTags:
        - ubuntu-2404-kube-v1.35.9
      vmIDRange:
        end: 101999
        start: 101000
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  annotations:
    controlplane.cluster.x-k8s.io/skip-kube-proxy: ""
  labels:
    cluster.x-k8s.io/cluster-name: hosting
    slipway.dev/cluster-id: 94e6e0dd94
  name: hosting-control-plane-dcdec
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
                - {name: address, value: "192.0.2.11"}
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
        - name: provider-id
          value: proxmox://{{ ds.meta_data.instance_id }}
        - name: cloud-provider
          value: external
        - name: node-ip
          value: NODE_ADDRESS
        - name: rotate-server-certificates
          value: "true"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
      skipPhases:
      - addon/kube-proxy
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: provider-id
          value: proxmox://{{ ds.meta_data.instance_id }}
        - name: cloud-provider
          value: external
        - name: node-ip
          value: NODE_ADDRESS
        - name: rotate-server-certificates
          value: "true"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
    postKubeadmCommands:
    - 'test -f /run/cluster-api/bootstrap-success.complete && sed -i ''s#path: /etc/kubernetes/super-admin.conf#path:
      /etc/kubernetes/admin.conf#'' /etc/kubernetes/manifests/kube-vip.yaml'
    preKubeadmCommands:
    - address=$(ip -4 -o route get 203.0.113.1 | sed -n 's/.* src \([0-9.]*\).*/\1/p')
      && test -n "$address" && sed -i "s/NODE_ADDRESS/$address/" /run/kubeadm/*.yaml
      || exit 1
    - 'if grep -qs ''^kind: InitConfiguration'' /run/kubeadm/kubeadm.yaml /etc/kubeadm.yml;
      then sed -i ''s#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#''
      /etc/kubernetes/manifests/kube-vip.yaml; fi'
  machineNaming:
    template: hosting-cp-{{ .random }}
  machineTemplate:
    spec:
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ProxmoxMachineTemplate
        name: hosting-control-plane-07121851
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
    cluster.x-k8s.io/cluster-name: hosting
    slipway.dev/cluster-id: 94e6e0dd94
  name: hosting-control-plane-dcdec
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
  clusterName: hosting
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: hosting
      cluster.x-k8s.io/control-plane: ""
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: hosting
    slipway.dev/cluster-id: 94e6e0dd94
  name: hosting-default-07addf65
  namespace: default
spec:
  template:
    spec:
      description: Made by Slipway from ubuntu-2404-kube-v1.35.9
      disks:
        bootVolume:
          disk: scsi0
          sizeGb: 60
      full: true
      memoryMiB: 16384
      network:
        networkDevices:
        - bridge: vmbr0
          model: virtio
          name: net0
      numCores: 8
      numSockets: 1
      storage: ceph
      tags:
      - slipway-94e6e0dd94
      templateSelector:
        matchPolicy: uniqueSubset
        matchTags:
        - ubuntu-2404-kube-v1.35.9
      vmIDRange:
        end: 101999
        start: 101000
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: hosting
    slipway.dev/cluster-id: 94e6e0dd94
  name: hosting-default-98dacbba
  namespace: default
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: provider-id
            value: proxmox://{{ ds.meta_data.instance_id }}
          - name: cloud-provider
            value: external
          - name: node-ip
            value: NODE_ADDRESS
          - name: rotate-server-certificates
            value: "true"
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
      preKubeadmCommands:
      - address=$(ip -4 -o route get 203.0.113.1 | sed -n 's/.* src \([0-9.]*\).*/\1/p')
        && test -n "$address" && sed -i "s/NODE_ADDRESS/$address/" /run/kubeadm/*.yaml
        || exit 1
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: hosting
    slipway.dev/cluster-id: 94e6e0dd94
  name: hosting-default-7db00
  namespace: default
spec:
  clusterName: hosting
  deletion:
    order: Oldest
  machineNaming:
    template: hosting-default-{{ .random }}
  replicas: 3
  rollout:
    strategy:
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: hosting
      cluster.x-k8s.io/deployment-name: hosting-default-7db00
      slipway.dev/node-group: default
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: hosting
        cluster.x-k8s.io/deployment-name: hosting-default-7db00
        slipway.dev/node-group: default
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: hosting-default-98dacbba
      clusterName: hosting
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ProxmoxMachineTemplate
        name: hosting-default-07addf65
      version: v1.35.9
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: hosting
    slipway.dev/cluster-id: 94e6e0dd94
  name: hosting-default-7db00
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
  clusterName: hosting
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: hosting
      cluster.x-k8s.io/deployment-name: hosting-default-7db00
      slipway.dev/node-group: default
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: hosting
    slipway.dev/cluster-id: 94e6e0dd94
  name: hosting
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
    name: hosting-control-plane-dcdec
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: ProxmoxCluster
    name: hosting
