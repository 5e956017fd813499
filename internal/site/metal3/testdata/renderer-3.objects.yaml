---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3Cluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod
  namespace: default
spec:
  cloudProviderEnabled: false
  controlPlaneEndpoint:
    host: 192.0.2.10
    port: 6443
---
apiVersion: ipam.cluster.x-k8s.io/v1alpha2
kind: InClusterIPPool
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: node-addresses-5f0c2a91be
  namespace: default
spec:
  addresses:
  - 192.0.2.20-192.0.2.26
  gateway: 192.0.2.1
  prefix: 24
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3DataTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: host-data-5f0c2a91be-b336ce53
  namespace: default
spec:
  clusterName: prod
  metaData:
    objectNames:
    - key: name
      object: machine
    - key: local-hostname
      object: machine
    - key: local_hostname
      object: machine
  networkData:
    links:
      ethernets:
      - id: eno1
        macAddress:
          fromHostInterface: eno1
        mtu: 9000
        type: phy
      vlans:
      - id: vlan0
        macAddress:
          fromHostInterface: eno1
        mtu: 9000
        vlanID: 20
        vlanLink: eno1
    networks:
      ipv4:
      - fromPoolRef:
          apiGroup: ipam.cluster.x-k8s.io
          kind: InClusterIPPool
          name: node-addresses-5f0c2a91be
        id: nodes
        link: vlan0
        routes:
        - gateway:
            fromPoolRef:
              apiGroup: ipam.cluster.x-k8s.io
              kind: InClusterIPPool
              name: node-addresses-5f0c2a91be
          network: 0.0.0.0
          prefix: 0
    services:
      dns:
      - 192.0.2.2
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3MachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-control-plane-32b408db
  namespace: default
spec:
  template:
    spec:
      automatedCleaningMode: metadata
      dataTemplate:
        name: host-data-5f0c2a91be-b336ce53
      image:
        checksum: 9f2c7d1e4b6a08355c1d0e7f3a9b8c6d2e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b
        checksumType: sha256
        diskFormat: qcow2
        url: http://images.example.org/ubuntu.qcow2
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
        - name: provider-id
          value: metal3://{{ ds.meta_data.providerid }}
        - name: rotate-server-certificates
          value: "true"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
        name: '{{ ds.meta_data.name }}'
      skipPhases:
      - addon/kube-proxy
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: provider-id
          value: metal3://{{ ds.meta_data.providerid }}
        - name: rotate-server-certificates
          value: "true"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
        name: '{{ ds.meta_data.name }}'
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
        kind: Metal3MachineTemplate
        name: prod-control-plane-32b408db
  replicas: 3
  rollout:
    before:
      certificatesExpiryDays: 30
    strategy:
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
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3MachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-8c7b72d3
  namespace: default
spec:
  template:
    spec:
      automatedCleaningMode: metadata
      dataTemplate:
        name: host-data-5f0c2a91be-b336ce53
      hostSelector:
        matchLabels:
          shape: large
          topology.kubernetes.io/zone: rack1
      image:
        checksum: 9f2c7d1e4b6a08355c1d0e7f3a9b8c6d2e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8b
        checksumType: sha256
        diskFormat: qcow2
        url: http://images.example.org/ubuntu.qcow2
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-08133b0c
  namespace: default
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: provider-id
            value: metal3://{{ ds.meta_data.providerid }}
          - name: rotate-server-certificates
            value: "true"
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
          - name: node-labels
            value: topology.kubernetes.io/zone=rack1
          name: '{{ ds.meta_data.name }}'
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
          kind: KubeadmConfigTemplate
          name: prod-edge-08133b0c
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: Metal3MachineTemplate
        name: prod-edge-8c7b72d3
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
    kind: Metal3Cluster
    name: prod
