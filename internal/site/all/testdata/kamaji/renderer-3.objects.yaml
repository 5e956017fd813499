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
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-control-plane-264df
  namespace: default
spec:
  addons:
    coreDNS:
      imageRepository: mirror.example.org:5000/cache/registry.k8s.io/coredns
    konnectivity:
      agent:
        image: mirror.example.org:5000/cache/registry.k8s.io/kas-network-proxy/proxy-agent
        tolerations:
        - operator: Exists
      server:
        image: mirror.example.org:5000/cache/registry.k8s.io/kas-network-proxy/proxy-server
        port: 8132
    kubeProxy:
      imageRepository: mirror.example.org:5000/cache/registry.k8s.io
  admissionControllers:
  - AlwaysPullImages
  - NodeRestriction
  apiServer:
    extraArgs:
    - --audit-log-path=-
    - --audit-policy-file=/etc/slipway/audit-policy.yaml
    - --oidc-ca-file=/etc/slipway/oidc-ca.crt
    - --oidc-client-id=prod
    - --oidc-groups-claim=groups
    - '--oidc-groups-prefix=oidc:'
    - --oidc-issuer-url=https://id.example.org
    - --oidc-username-claim=sub
    - '--oidc-username-prefix=oidc:'
    - --profiling=false
    - --tls-cipher-suites=TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
    - --v=2
    extraVolumeMounts:
    - mountPath: /etc/slipway
      name: slipway
      readOnly: true
  controllerManager:
    extraArgs:
    - --profiling=false
    - --v=3
  dataStoreName: default
  deployment:
    externalClusterReference:
      deploymentNamespace: hosted-control-planes
      kubeconfigSecretKey: value
      kubeconfigSecretName: hosting-kubeconfig
      kubeconfigSecretNamespace: default
    extraVolumes:
    - downwardAPI:
        items:
        - fieldRef:
            fieldPath: metadata.annotations['slipway.dev/audit-policy.yaml']
          path: audit-policy.yaml
        - fieldRef:
            fieldPath: metadata.annotations['slipway.dev/oidc-ca.crt']
          path: oidc-ca.crt
      name: slipway
    podAdditionalMetadata:
      annotations:
        slipway.dev/audit-policy.yaml: |
          apiVersion: audit.k8s.io/v1
          kind: Policy
          omitStages: [RequestReceived]
          omitManagedFields: true
          rules:
            # Probes and heartbeats would be most of the log.
            - level: None
              nonResourceURLs: [/healthz*, /livez*, /readyz*, /version]
            - level: None
              verbs: [get, update, patch]
              userGroups: [system:nodes]
              resources:
                - {group: coordination.k8s.io, resources: [leases]}
                - {group: "", resources: [nodes/status]}
            - level: None
              users: [system:apiserver, system:kube-controller-manager, system:kube-scheduler]
              resources:
                - {group: coordination.k8s.io, resources: [leases]}
            # Every use of these is logged, and never a body.
            - level: Metadata
              resources:
                - {group: "", resources: [secrets, configmaps, serviceaccounts/token]}
                - {group: authentication.k8s.io}
            - level: None
              verbs: [get, list, watch]
              users: [system:apiserver, system:kube-controller-manager, system:kube-scheduler]
            - level: None
              verbs: [get, list, watch]
              userGroups: [system:nodes]
            - level: Request
              verbs: [create, update, patch, delete, deletecollection]
              resources:
                - {group: rbac.authorization.k8s.io}
                - {group: admissionregistration.k8s.io}
            - level: Metadata
        slipway.dev/oidc-ca.crt: |
          -----BEGIN CERTIFICATE-----
          YXV0aG9yaXR5
          -----END CERTIFICATE-----
      labels:
        slipway.dev/cluster-id: 09875f1c65
    topologySpreadConstraints:
    - labelSelector:
        matchLabels:
          slipway.dev/cluster-id: 09875f1c65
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
    certSANs:
    - api.example.org
    serviceAddress: 192.0.2.10
    serviceAnnotations:
      kube-vip.io/loadbalancerIPs: 192.0.2.10
      lbipam.cilium.io/ips: 192.0.2.10
      metallb.io/loadBalancerIPs: 192.0.2.10
    serviceLabels:
      slipway.dev/hosted-endpoint: "true"
    serviceType: LoadBalancer
  registry: mirror.example.org:5000/cache/registry.k8s.io
  replicas: 2
  scheduler:
    extraArgs:
    - --profiling=false
    - --v=4
  version: v1.35.9
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-web-61c7c2b9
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
      - slipway-09875f1c65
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
    cluster.x-k8s.io/cluster-name: prod
    slipway.dev/cluster-id: 09875f1c65
  name: prod-web-dbdd548c
  namespace: default
spec:
  template:
    spec:
      files:
      - content: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCllYVjBhRzl5YVhSNQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
        encoding: base64
        path: /usr/local/share/ca-certificates/slipway-1.crt
        permissions: "0644"
      - content: SFRUUFNfUFJPWFk9Imh0dHA6Ly9wcm94eS5leGFtcGxlLm9yZzozMTI4IgpodHRwc19wcm94eT0iaHR0cDovL3Byb3h5LmV4YW1wbGUub3JnOjMxMjgiCk5PX1BST1hZPSIuY2x1c3Rlci5sb2NhbCwuc3ZjLDEwLjI0NC4wLjAvMTYsMTAuOTYuMC4wLzE2LDEyNy4wLjAuMC84LDE2OS4yNTQuMC4wLzE2LDE5Mi4wLjIuMC8yNCwxOTIuMC4yLjEwLGxvY2FsaG9zdCIKbm9fcHJveHk9Ii5jbHVzdGVyLmxvY2FsLC5zdmMsMTAuMjQ0LjAuMC8xNiwxMC45Ni4wLjAvMTYsMTI3LjAuMC4wLzgsMTY5LjI1NC4wLjAvMTYsMTkyLjAuMi4wLzI0LDE5Mi4wLjIuMTAsbG9jYWxob3N0Igo=
        encoding: base64
        path: /etc/slipway/proxy.env
        permissions: "0644"
      - content: |
          [Service]
          EnvironmentFile=/etc/slipway/proxy.env
        path: /etc/systemd/system/containerd.service.d/50-slipway-proxy.conf
        permissions: "0644"
      - content: |
          server = "https://mirror.example.org:5000/v2"
          capabilities = ["pull", "resolve"]
          override_path = true

          [host."https://mirror.example.org:5000/v2"]
          capabilities = ["pull", "resolve"]
          override_path = true
        path: /etc/containerd/certs.d/mirror.example.org_5000_/hosts.toml
        permissions: "0644"
      - content: |
          server = "https://mirror.example.org:5000/v2/cache/docker.io"
          capabilities = ["pull", "resolve"]
          override_path = true

          [host."https://mirror.example.org:5000/v2/cache/docker.io"]
          capabilities = ["pull", "resolve"]
          override_path = true
        path: /etc/containerd/certs.d/docker.io/hosts.toml
        permissions: "0644"
      - content: |
          server = "https://mirror.example.org:5000/v2/cache/gcr.io"
          capabilities = ["pull", "resolve"]
          override_path = true

          [host."https://mirror.example.org:5000/v2/cache/gcr.io"]
          capabilities = ["pull", "resolve"]
          override_path = true
        path: /etc/containerd/certs.d/gcr.io/hosts.toml
        permissions: "0644"
      - content: |
          server = "https://mirror.example.org:5000/v2/cache/ghcr.io"
          capabilities = ["pull", "resolve"]
          override_path = true

          [host."https://mirror.example.org:5000/v2/cache/ghcr.io"]
          capabilities = ["pull", "resolve"]
          override_path = true
        path: /etc/containerd/certs.d/ghcr.io/hosts.toml
        permissions: "0644"
      - content: |
          server = "https://mirror.example.org:5000/v2/cache/mcr.microsoft.com"
          capabilities = ["pull", "resolve"]
          override_path = true

          [host."https://mirror.example.org:5000/v2/cache/mcr.microsoft.com"]
          capabilities = ["pull", "resolve"]
          override_path = true
        path: /etc/containerd/certs.d/mcr.microsoft.com/hosts.toml
        permissions: "0644"
      - content: |
          server = "https://mirror.example.org:5000/v2/cache/public.ecr.aws"
          capabilities = ["pull", "resolve"]
          override_path = true

          [host."https://mirror.example.org:5000/v2/cache/public.ecr.aws"]
          capabilities = ["pull", "resolve"]
          override_path = true
        path: /etc/containerd/certs.d/public.ecr.aws/hosts.toml
        permissions: "0644"
      - content: |
          server = "https://mirror.example.org:5000/v2/cache/quay.io"
          capabilities = ["pull", "resolve"]
          override_path = true

          [host."https://mirror.example.org:5000/v2/cache/quay.io"]
          capabilities = ["pull", "resolve"]
          override_path = true
        path: /etc/containerd/certs.d/quay.io/hosts.toml
        permissions: "0644"
      - content: |
          server = "https://mirror.example.org:5000/v2/cache/registry.k8s.io"
          capabilities = ["pull", "resolve"]
          override_path = true

          [host."https://mirror.example.org:5000/v2/cache/registry.k8s.io"]
          capabilities = ["pull", "resolve"]
          override_path = true
        path: /etc/containerd/certs.d/registry.k8s.io/hosts.toml
        permissions: "0644"
      - content: IyEvYmluL3NoCiMgSGFzIGNvbnRhaW5lcmQgcmVhZCAvZXRjL2NvbnRhaW5lcmQvY2VydHMuZCwgYW5kIHRha2UgdGhlIHBhdXNlIGltYWdlIGZyb20gJDEsCiMgd2hpY2ggaXMgd2hlcmUgdGhlIG1pcnJvciBoYXMgdGhlIGltYWdlcyBvZiByZWdpc3RyeS5rOHMuaW8uCiMgVGhlIGltYWdlJ3Mgb3duIHNldHRpbmdzIGFyZSBlZGl0ZWQsIHNpbmNlIGluIGNvbnRhaW5lcmQgMS43IGFuIGltcG9ydCB3b3VsZCByZXBsYWNlIHRoZW0uCnNldCAtZXUKbWlycm9yPSQxCnJvb3Q9JHsyOi19CmNvbmZpZz0kcm9vdC9ldGMvY29udGFpbmVyZC9jb25maWcudG9tbApzaGlwcGVkPSRyb290L3Vzci9zaGFyZS9jb250YWluZXJkL2NvbmZpZy50b21sCgppZiBbICEgLXMgIiRjb25maWciIF0gJiYgWyAtZiAiJHNoaXBwZWQiIF07IHRoZW4KCSMgRmxhdGNhcidzIHVuaXQgbmFtZXMgdGhpcyBmaWxlLCB3aGljaCBpcyByZWFkLW9ubHkuCgljYXQgIiRzaGlwcGVkIiA+IiRjb25maWciCglta2RpciAtcCAiJHJvb3QvZXRjL3N5c3RlbWQvc3lzdGVtL2NvbnRhaW5lcmQuc2VydmljZS5kIgoJcHJpbnRmICdbU2VydmljZV1cbkV4ZWNTdGFydD1cbkV4ZWNTdGFydD0lc1xuJyAiJChjb21tYW5kIC12IGNvbnRhaW5lcmQpIiA+IiRyb290L2V0Yy9zeXN0ZW1kL3N5c3RlbS9jb250YWluZXJkLnNlcnZpY2UuZC81MC1zbGlwd2F5LWNvbmZpZy5jb25mIgplbGlmIFsgISAtcyAiJGNvbmZpZyIgXTsgdGhlbgoJY29udGFpbmVyZCBjb25maWcgZGVmYXVsdCA+IiRjb25maWciCmZpCgphd2sgLXYgbWlycm9yPSIkbWlycm9yIiAnCglCRUdJTiB7IHNldHRpbmcgPSAiICBjb25maWdfcGF0aCA9IFwiL2V0Yy9jb250YWluZXJkL2NlcnRzLmRcIiI7IHBsdWdpbiA9ICJjcmkiIH0KCS9eWyBcdF0qdmVyc2lvblsgXHRdKj1bIFx0XSoyLyB7IHBsdWdpbiA9ICJpby5jb250YWluZXJkLmdycGMudjEuY3JpIiB9CgkvXlsgXHRdKnZlcnNpb25bIFx0XSo9WyBcdF0qWzMtOV0vIHsgcGx1Z2luID0gImlvLmNvbnRhaW5lcmQuY3JpLnYxLmltYWdlcyIgfQoJL15bIFx0XSpcWy8geyBpbnNpZGUgPSAwIH0KCS9eWyBcdF0qXFtwbHVnaW5zXC4uKlwucmVnaXN0cnlcXS8geyBpbnNpZGUgPSBmb3VuZCA9IDE7IHByaW50OyBwcmludCBzZXR0aW5nOyBuZXh0IH0KCWluc2lkZSAmJiAvXlsgXHRdKmNvbmZpZ19wYXRoWyBcdF0qPS8geyBuZXh0IH0KCS9eWyBcdF0qc2FuZGJveChfaW1hZ2UpP1sgXHRdKj1bIFx0XSoucmVnaXN0cnlcLms4c1wuaW9cLy8geyBzdWIoL3JlZ2lzdHJ5XC5rOHNcLmlvLywgbWlycm9yKSB9Cgl7IHByaW50IH0KCUVORCB7IGlmICghZm91bmQpIHByaW50ZiAiXG5bcGx1Z2lucy5cIiVzXCIucmVnaXN0cnldXG4lc1xuIiwgcGx1Z2luLCBzZXR0aW5nIH0KJyAiJGNvbmZpZyIgPiIkY29uZmlnLm5ldyIKbXYgIiRjb25maWcubmV3IiAiJGNvbmZpZyIKCiMgV2hhdCB0aGUgbm9kZSBpbWFnZSBob2xkcyBhbHJlYWR5IG5lZWQgbm90IGJlIHB1bGxlZCBhZ2FpbiB1bmRlciBpdHMgbmV3IG5hbWUuCnN5c3RlbWN0bCBzdGFydCBjb250YWluZXJkCmZvciBpbWFnZSBpbiAkKGN0ciAtLW5hbWVzcGFjZSBrOHMuaW8gaW1hZ2VzIGxpc3QgLS1xdWlldCB8IGdyZXAgJ15yZWdpc3RyeVwuazhzXC5pby9bXkBdKiQnKTsgZG8KCWNhc2UgJG1pcnJvciBpbgoJKi9yZWdpc3RyeS5rOHMuaW8pIG5hbWU9JHtpbWFnZSMqL30gOzsKCSopIG5hbWU9JHtpbWFnZSMjKi99IDs7Cgllc2FjCgljdHIgLS1uYW1lc3BhY2UgazhzLmlvIGltYWdlcyB0YWcgLS1mb3JjZSAiJGltYWdlIiAiJG1pcnJvci8kbmFtZSIgPi9kZXYvbnVsbCB8fCB0cnVlCmRvbmUK
        encoding: base64
        path: /etc/slipway/use-mirror.sh
        permissions: "0644"
      - content: cGxhaW4K
        encoding: base64
        path: /var/etc/odd
        permissions: "0600"
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: provider-id
            value: proxmox://{{ ds.meta_data.instance_id }}
          - name: cloud-provider
            value: external
          - name: node-ip
            value: NODE_ADDRESS
          - name: max-pods
            value: "200"
          - name: rotate-server-certificates
            value: "true"
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
      ntp:
        enabled: true
        servers:
        - time.example.org
      preKubeadmCommands:
      - address=$(ip -4 -o route get 203.0.113.1 | sed -n 's/.* src \([0-9.]*\).*/\1/p')
        && test -n "$address" && sed -i "s/NODE_ADDRESS/$address/" /run/kubeadm/*.yaml
        || exit 1
      - update-ca-certificates || exit 1
      - sh /etc/slipway/use-mirror.sh 'mirror.example.org:5000/cache/registry.k8s.io'
        || exit 1
      - systemctl daemon-reload || exit 1
      - systemctl restart containerd || exit 1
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
          kind: KubeadmConfigTemplate
          name: prod-web-dbdd548c
      clusterName: prod
      deletion:
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ProxmoxMachineTemplate
        name: prod-web-61c7c2b9
      version: v1.35.9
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
    kind: KamajiControlPlane
    name: prod-control-plane-264df
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: ProxmoxCluster
    name: prod
