---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod
  namespace: default
spec:
  apiServerLoadBalancer:
    enabled: true
    provider: ovn
  controlPlaneAvailabilityZones:
  - east
  - west
  externalNetwork:
    filter:
      name: public
  identityRef:
    cloudName: openstack
    name: site-credentials-5f0c2a91be
  managedSecurityGroups:
    allowAllInClusterTraffic: true
  managedSubnets:
  - cidr: 10.6.0.0/22
    dnsNameservers:
    - 192.0.2.2
  tags:
  - slipway-5f0c2a91be
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-control-plane-092d7195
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
            availabilityZone:
              from: Machine
            type: fast
      flavor: m1.medium
      image:
        id: 0b5c3a52-7d0e-4c1f-9a55-2f6f1f1b7c11
      securityGroups:
      - filter:
          name: monitoring
      - filter:
          name: ssh
      serverGroup:
        filter:
          name: apart
      sshKeyName: laptop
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
        certSANs:
        - api.example.org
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
        name: prod-control-plane-092d7195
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
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-449b4946
  namespace: default
spec:
  template:
    spec:
      additionalBlockDevices:
      - name: containers
        sizeGiB: 50
        storage:
          type: Volume
      flavor: m1.large
      image:
        filter:
          name: flatcar-kube-v1.35.9
      rootVolume:
        sizeGiB: 28
      securityGroups:
      - filter:
          name: monitoring
      - filter:
          name: ssh
      sshKeyName: laptop
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-120b77fc
  namespace: default
spec:
  template:
    spec:
      files:
      - content: IyEvYmluL3NoCiMgVXNhZ2U6IG1vdW50LXZvbHVtZS5zaCBCWVRFUyBMQUJFTCBESVIgW1NFUlZJQ0VdCiMgTW92ZXMgRElSIG9udG8gdGhlIGJsYW5rIGRpc2sgb2YgdGhhdCBzaXplLiBBIGRpc2sncyBuYW1lIGRlcGVuZHMgb24gdGhlIGJ1cwojIGFuZCBvbiB0aGUgZmxhdm9yJ3Mgb3RoZXIgZGlza3MsIHNvIGl0IGlzIG5vdCByZWxpZWQgb24uCnNldCAtZXUKYnl0ZXM9JDEgbGFiZWw9JDIgZGlyPSQzIHNlcnZpY2U9JHs0Oi19Cm1vdW50cG9pbnQgLXEgIiRkaXIiICYmIGV4aXQKCmRpc2s9CmZvciBjYW5kaWRhdGUgaW4gJChsc2JsayAtYmRucG8gTkFNRSxTSVpFIHwgYXdrIC12IGJ5dGVzPSIkYnl0ZXMiICckMiA9PSBieXRlcyB7IHByaW50ICQxIH0nKTsgZG8KICAjIE9ubHkgc3RhdHVzIDIgc2F5cyB0aGF0IG5vdGhpbmcgaXMgb24gaXQuCiAgYmxraWQgLXAgIiRjYW5kaWRhdGUiID4vZGV2L251bGwgfHwgWyAkPyAtbmUgMiBdIHx8IHsgZGlzaz0kY2FuZGlkYXRlICYmIGJyZWFrOyB9CmRvbmUKWyAtbiAiJGRpc2siIF0gfHwgeyBlY2hvICJlcnJvcjogdGhlcmUgaXMgbm8gYmxhbmsgZGlzayBvZiAkYnl0ZXMgYnl0ZXMgZm9yICRkaXIiID4mMjsgZXhpdCAxOyB9Cgpta2RpciAtcCAiJGRpciIKWyAteiAiJHNlcnZpY2UiIF0gfHwgc3lzdGVtY3RsIHN0b3AgIiRzZXJ2aWNlIgpta2ZzLmV4dDQgLXEgLUwgIiRsYWJlbCIgLWQgIiRkaXIiICIkZGlzayIKZWNobyAiTEFCRUw9JGxhYmVsICRkaXIgZXh0NCBkZWZhdWx0cyAwIDIiIHwgdGVlIC1hIC9ldGMvZnN0YWIKbW91bnQgIiRkaXNrIiAiJGRpciIKIyBrdWJlYWRtIHdhbnRzIGV0Y2QncyBmb2xkZXIgZW1wdHkuCnJtZGlyICIkZGlyL2xvc3QrZm91bmQiClsgLXogIiRzZXJ2aWNlIiBdIHx8IHN5c3RlbWN0bCBzdGFydCAiJHNlcnZpY2UiCg==
        encoding: base64
        path: /etc/slipway/mount-volume.sh
        permissions: "0644"
      format: ignition
      ignition:
        containerLinuxConfig:
          additionalConfig: |
            systemd:
              units:
                - name: coreos-metadata-sshkeys@.service
                  enabled: true
                - name: kubeadm.service
                  enabled: true
                  dropins:
                    - name: 10-slipway.conf
                      contents: |
                        [Unit]
                        Wants=containerd.service coreos-metadata.service
                        After=containerd.service coreos-metadata.service
                        [Service]
                        Environment=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/opt/bin
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: provider-id
            value: openstack:///SERVER_UUID
          - name: rotate-server-certificates
            value: "true"
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
          name: server-host-name
      preKubeadmCommands:
      - '. /run/metadata/flatcar; sed -i -e "s#openstack:///SERVER_UUID#openstack:///${COREOS_OPENSTACK_INSTANCE_UUID:?}#"
        -e "s#name: server-host-name#name: ${COREOS_OPENSTACK_HOSTNAME%%.*}#" /etc/kubeadm.yml'
      - sh /etc/slipway/mount-volume.sh 53687091200 containers /var/lib/containerd
        containerd || exit 1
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
          name: prod-edge-120b77fc
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      failureDomain: east
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: prod-edge-449b4946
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
    kind: OpenStackCluster
    name: prod
