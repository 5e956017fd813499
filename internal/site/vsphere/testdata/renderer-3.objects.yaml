---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod
  namespace: default
spec:
  controlPlaneEndpoint:
    host: api.example.org
    port: 6443
  identityRef:
    kind: Secret
    name: site-credentials-5f0c2a91be
  server: vcenter.example.org
  thumbprint: "00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00"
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
  - 192.0.2.20-192.0.2.25
  - 192.0.2.40
  gateway: 192.0.2.1
  prefix: 24
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-control-plane-865f3c38
  namespace: default
spec:
  template:
    spec:
      cloneMode: linkedClone
      customVMXKeys:
        slipway.clusterID: 5f0c2a91be
      datacenter: /emea/dc1
      datastore: vsan-east
      folder: /emea/dc1/vm
      hardwareVersion: vmx-15
      memoryMiB: 4096
      network:
        devices:
        - addressesFromPools:
          - apiGroup: ipam.cluster.x-k8s.io
            kind: InClusterIPPool
            name: node-addresses-5f0c2a91be
          dhcp4: false
          nameservers:
          - 192.0.2.2
          networkName: /emea/dc1/network/switches/vlan20
      numCPUs: 2
      numCoresPerSocket: 2
      os: Linux
      powerOffMode: trySoft
      resourcePool: /emea/dc1/host/east/Resources
      template: 5029c4f1-7b1e-4c0a-9d53-0e6f2a8b7c11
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
                - {name: address, value: "198.51.100.10"}
                - {name: port, value: "6443"}
                - {name: vip_subnet, value: "32"}
                - {name: vip_arp, value: "false"}
                - {name: vip_interface, value: lo}
                - {name: bgp_enable, value: "true"}
                - {name: bgp_routerid, value: NODE_ADDRESS}
                - {name: bgp_as, value: "64513"}
                - {name: bgp_peers, value: "192.0.2.3:64500,192.0.2.4:64500"}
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
        - name: cloud-provider
          value: external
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
        - name: rotate-server-certificates
          value: "true"
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
        name: '{{ local_hostname }}'
    postKubeadmCommands:
    - 'test -f /run/cluster-api/bootstrap-success.complete && sed -i ''s#path: /etc/kubernetes/super-admin.conf#path:
      /etc/kubernetes/admin.conf#'' /etc/kubernetes/manifests/kube-vip.yaml'
    preKubeadmCommands:
    - hostnamectl set-hostname {{ local_hostname }}
    - echo 127.0.0.1 {{ local_hostname }} >>/etc/hosts
    - address=$(ip -4 -o route get 203.0.113.1 | sed -n 's/.* src \([0-9.]*\).*/\1/p')
      && test -n "$address" && sed -i "s/NODE_ADDRESS/$address/" /etc/kubernetes/manifests/kube-vip.yaml
      || exit 1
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
        kind: VSphereMachineTemplate
        name: prod-control-plane-865f3c38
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
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-0c8631ad
  namespace: default
spec:
  template:
    spec:
      cloneMode: fullClone
      customVMXKeys:
        slipway.clusterID: 5f0c2a91be
      datacenter: /emea/dc1
      datastore: vsan-west
      diskGiB: 28
      folder: /emea/dc1/vm/edge
      hardwareVersion: vmx-15
      memoryMiB: 1128
      network:
        devices:
        - addressesFromPools:
          - apiGroup: ipam.cluster.x-k8s.io
            kind: InClusterIPPool
            name: node-addresses-5f0c2a91be
          dhcp4: false
          nameservers:
          - 192.0.2.2
          networkName: /emea/dc1/network/switches/vlan20
      numCPUs: 4
      numCoresPerSocket: 4
      os: Linux
      powerOffMode: trySoft
      resourcePool: kubernetes
      template: /emea/dc1/vm/templates/flatcar-kube-v1.35.9
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 5f0c2a91be
  name: prod-edge-b2f5eaa1
  namespace: default
spec:
  template:
    spec:
      files:
      - content: IyEvYmluL3NoCiMgVGFrZXMgdGhlIGhvc3QgbmFtZSBhbmQgYW55IHN0YXRpYyBhZGRyZXNzIGZyb20gdGhlIHByb3ZpZGVyJ3MgbWV0YWRhdGEsIGFzIGNsb3VkLWluaXQgZG9lcyBlbHNld2hlcmUuCnNldCAtZXUKZXRjPSQxCm1ldGFkYXRhPSQodm10b29sc2QgLS1jbWQgJ2luZm8tZ2V0IGd1ZXN0aW5mby5tZXRhZGF0YScgfCBiYXNlNjQgLWQgfCB0ciAtZCAnIicpCnZhbHVlKCkgeyBwcmludGYgJyVzXG4nICIkbWV0YWRhdGEiIHwgc2VkIC1uICJzI14gKiQxICMjcCI7IH0KCm5hbWU9JCh2YWx1ZSBsb2NhbC1ob3N0bmFtZTopCmhvc3RuYW1lY3RsIHNldC1ob3N0bmFtZSAiJHtuYW1lOj90aGUgbWV0YWRhdGEgaGFzIG5vIGhvc3QgbmFtZX0iCmVjaG8gIjEyNy4wLjAuMSAkbmFtZSIgPj4iJGV0Yy9ob3N0cyIKc2VkIC1pICJzI25hbWU6IHZtLWhvc3QtbmFtZSNuYW1lOiAkbmFtZSMiICIkZXRjL2t1YmVhZG0ueW1sIgoKZ2F0ZXdheT0kKHZhbHVlIGdhdGV3YXk0OikKaWYgWyAtbiAiJGdhdGV3YXkiIF07IHRoZW4KICB7CiAgICBwcmludGYgJ1tNYXRjaF1cbk1BQ0FkZHJlc3M9JXNcbltOZXR3b3JrXVxuR2F0ZXdheT0lc1xuJyAiJCh2YWx1ZSBtYWNhZGRyZXNzOikiICIkZ2F0ZXdheSIKICAgICMgT2YgdGhlIGxpc3QgaXRlbXMsIG9ubHkgdGhlIG1hY2hpbmUncyBvd24gYWRkcmVzcyBoYXMgYSBwcmVmaXggbGVuZ3RoLgogICAgdmFsdWUgLSB8IHNlZCAtZSAncyMuKi8uKiNBZGRyZXNzPSYjJyAtZSB0IC1lICdzI14jRE5TPSMnCiAgfSA+IiRldGMvc3lzdGVtZC9uZXR3b3JrLzAwLXNsaXB3YXkubmV0d29yayIKICBzeXN0ZW1jdGwgcmVzdGFydCBzeXN0ZW1kLW5ldHdvcmtkCmZpCnN5c3RlbWQtbmV0d29ya2Qtd2FpdC1vbmxpbmUgLS1hbnkgLS1pcHY0IC0tb3BlcmF0aW9uYWwtc3RhdGU9cm91dGFibGUK
        encoding: base64
        path: /etc/slipway/flatcar-guest.sh
        permissions: "0644"
      format: ignition
      ignition:
        containerLinuxConfig:
          additionalConfig: |
            systemd:
              units:
                - name: kubeadm.service
                  enabled: true
                  dropins:
                    - name: 10-slipway.conf
                      contents: |
                        [Unit]
                        Wants=containerd.service
                        After=containerd.service
                        [Service]
                        Environment=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/opt/bin:/usr/share/oem/bin:/usr/lib/systemd
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: cloud-provider
            value: external
          - name: rotate-server-certificates
            value: "true"
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
          - name: node-labels
            value: topology.kubernetes.io/zone=west
          name: vm-host-name
      preKubeadmCommands:
      - sh /etc/slipway/flatcar-guest.sh /etc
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
          name: prod-edge-b2f5eaa1
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: VSphereMachineTemplate
        name: prod-edge-0c8631ad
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
    kind: VSphereCluster
    name: prod
