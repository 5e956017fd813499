---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod
  namespace: default
spec:
  apiServerLoadBalancer:
    enabled: true
  controlPlaneAvailabilityZones:
  - east
  - north
  - west
  externalNetwork:
    filter:
      name: public
  identityRef:
    cloudName: openstack
    name: site-credentials-09875f1c65
  managedSecurityGroups:
    allowAllInClusterTraffic: true
  managedSubnets:
  - cidr: 10.6.0.0/22
  tags:
  - slipway-09875f1c65
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-control-plane-f7409916
  namespace: default
spec:
  template:
    spec:
      additionalBlockDevices:
      - name: etcd
        sizeGiB: 10
        storage:
          type: Volume
          volume:
            type: fast
      flavor: m1.medium
      image:
        filter:
          name: ubuntu-2404-kube-v1.35.9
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
    - content: IyEvYmluL3NoCiMgVXNhZ2U6IG1vdW50LXZvbHVtZS5zaCBCWVRFUyBMQUJFTCBESVIgW1NFUlZJQ0VdCiMgTW92ZXMgRElSIG9udG8gdGhlIGJsYW5rIGRpc2sgb2YgdGhhdCBzaXplLiBBIGRpc2sncyBuYW1lIGRlcGVuZHMgb24gdGhlIGJ1cwojIGFuZCBvbiB0aGUgZmxhdm9yJ3Mgb3RoZXIgZGlza3MsIHNvIGl0IGlzIG5vdCByZWxpZWQgb24uCnNldCAtZXUKYnl0ZXM9JDEgbGFiZWw9JDIgZGlyPSQzIHNlcnZpY2U9JHs0Oi19Cm1vdW50cG9pbnQgLXEgIiRkaXIiICYmIGV4aXQKCmRpc2s9CmZvciBjYW5kaWRhdGUgaW4gJChsc2JsayAtYmRucG8gTkFNRSxTSVpFIHwgYXdrIC12IGJ5dGVzPSIkYnl0ZXMiICckMiA9PSBieXRlcyB7IHByaW50ICQxIH0nKTsgZG8KICAjIE9ubHkgc3RhdHVzIDIgc2F5cyB0aGF0IG5vdGhpbmcgaXMgb24gaXQuCiAgYmxraWQgLXAgIiRjYW5kaWRhdGUiID4vZGV2L251bGwgfHwgWyAkPyAtbmUgMiBdIHx8IHsgZGlzaz0kY2FuZGlkYXRlICYmIGJyZWFrOyB9CmRvbmUKWyAtbiAiJGRpc2siIF0gfHwgeyBlY2hvICJlcnJvcjogdGhlcmUgaXMgbm8gYmxhbmsgZGlzayBvZiAkYnl0ZXMgYnl0ZXMgZm9yICRkaXIiID4mMjsgZXhpdCAxOyB9Cgpta2RpciAtcCAiJGRpciIKWyAteiAiJHNlcnZpY2UiIF0gfHwgc3lzdGVtY3RsIHN0b3AgIiRzZXJ2aWNlIgpta2ZzLmV4dDQgLXEgLUwgIiRsYWJlbCIgLWQgIiRkaXIiICIkZGlzayIKZWNobyAiTEFCRUw9JGxhYmVsICRkaXIgZXh0NCBkZWZhdWx0cyAwIDIiIHwgdGVlIC1hIC9ldGMvZnN0YWIKbW91bnQgIiRkaXNrIiAiJGRpciIKIyBrdWJlYWRtIHdhbnRzIGV0Y2QncyBmb2xkZXIgZW1wdHkuCnJtZGlyICIkZGlyL2xvc3QrZm91bmQiClsgLXogIiRzZXJ2aWNlIiBdIHx8IHN5c3RlbWN0bCBzdGFydCAiJHNlcnZpY2UiCg==
      encoding: base64
      path: /etc/slipway/mount-volume.sh
      permissions: "0644"
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: cloud-provider
          value: external
        - name: provider-id
          value: openstack:///{{ instance_id }}
        - name: rotate-server-certificates
          value: "true"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
        name: '{{ local_hostname }}'
      skipPhases:
      - addon/kube-proxy
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: cloud-provider
          value: external
        - name: provider-id
          value: openstack:///{{ instance_id }}
        - name: rotate-server-certificates
          value: "true"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
        name: '{{ local_hostname }}'
    preKubeadmCommands:
    - sh /etc/slipway/mount-volume.sh 10737418240 etcd /var/lib/etcd || exit 1
  machineNaming:
    template: prod-cp-{{ .random }}
  machineTemplate:
    spec:
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: prod-control-plane-f7409916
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
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-1a65ab5a
  namespace: default
spec:
  template:
    spec:
      flavor: m1.large
      image:
        filter:
          name: ubuntu-2404-kube-v1.35.9
      rootVolume:
        sizeGiB: 100
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-default-247616de
  namespace: default
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: provider-id
            value: openstack:///{{ instance_id }}
          - name: rotate-server-certificates
            value: "true"
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
          name: '{{ local_hostname }}'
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
          name: prod-default-247616de
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      failureDomain: east
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: prod-default-1a65ab5a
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
    kind: OpenStackCluster
    name: prod
