cluster:
  addons:
    cloudController:
      enabled: true
    csrApprover:
      enabled: true
    metricsServer:
      enabled: true
    network:
      enabled: true
      plugin: calico
    storage:
      enabled: true
  apiServer:
    admissionPlugins:
    - AlwaysPullImages
    audit: {}
    certSANs:
    - api.example.org
    extraArgs:
      v: "2"
    oidc:
      caBundle: |
        -----BEGIN CERTIFICATE-----
        YXV0aG9yaXR5
        -----END CERTIFICATE-----
      clientID: prod
      issuerURL: https://id.example.org
  controlPlane:
    replicas: 2
    size:
      cpu: 2
      memory: 4Gi
    type: kamaji
  controllerManager:
    extraArgs:
      v: "3"
  files:
  - content: |
      plain
    path: /var/etc/odd
    permissions: "600"
  kubelet:
    extraArgs:
      max-pods: "200"
  network:
    domain: cluster.local
    pods: 10.244.0.0/16
    services: 10.96.0.0/16
  nodeGroups:
  - name: web
    replicas: 2
    size:
      cpu: 2
      memory: 4Gi
  scheduler:
    extraArgs:
      v: "4"
  site: pve
  version: 1.35.9
hostedVersion: 1.35.9
id: 09875f1c65
image:
  arch: amd64
  bootstrap: kubeadm
  os: ubuntu
  ref: ubuntu-2404-kube-v1.35.9
  site: pve
  version: 1.35.9
imageName: ubuntu-1-35
renderer: 3
reserved:
  endpoint: 192.0.2.10
  machineIDs: 100000-100999
  network: lab
  nodeAddresses:
  - 192.0.2.20-192.0.2.22
site:
  caBundle: |
    -----BEGIN CERTIFICATE-----
    YXV0aG9yaXR5
    -----END CERTIFICATE-----
  kamaji:
    host: default/hosting
  networks:
  - cidr: 192.0.2.0/24
    dns:
    - 192.0.2.2
    gateway: 192.0.2.1
    name: lab
  ntp:
  - time.example.org
  proxmox:
    bridge: vmbr0
    maxMemoryPercent: 100
    nodes:
    - pve1
    - pve2
    - pve3
    storage: ceph
    url: https://pve.example.org:8006
    vmIDs: 100000-999999
    vmIDsPerCluster: 1000
  proxy:
    https: http://proxy.example.org:3128
  registry:
    mirror: mirror.example.org:5000/cache
