---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalCluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha
  namespace: default
spec:
  cidr: 10.213.0.0/16
  directory: /var/lib/slipway-local
  egress: true
  id: "0123456789"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-control-plane-c4cead8d
  namespace: default
spec:
  template:
    spec:
      cpu: 2
      image: new
      memory: 2Gi
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-control-plane-83f84
  namespace: default
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: audit-log-maxage
          value: "7"
        - name: event-ttl
          value: 2h
      controllerManager:
        extraArgs:
        - name: terminated-pod-gc-threshold
          value: "100"
      scheduler:
        extraArgs:
        - name: v
          value: "2"
    files:
    - content: |
        ---
        apiVersion: kubeproxy.config.k8s.io/v1alpha1
        kind: KubeProxyConfiguration
        conntrack:
          maxPerCore: 0
      path: /etc/slipway/kube-proxy.yaml
      permissions: "0644"
    - content: e3sgbm90IGEgdGVtcGxhdGUgfX0=
      encoding: base64
      path: /etc/motd
      permissions: "0644"
    initConfiguration:
      nodeRegistration:
        ignorePreflightErrors:
        - SystemVerification
        imagePullPolicy: IfNotPresent
        kubeletExtraArgs:
        - name: provider-id
          value: slipway:///{{ ds.meta_data.local_hostname }}
        - name: max-pods
          value: "200"
        name: '{{ ds.meta_data.local_hostname }}'
    joinConfiguration:
      nodeRegistration:
        ignorePreflightErrors:
        - SystemVerification
        imagePullPolicy: IfNotPresent
        kubeletExtraArgs:
        - name: provider-id
          value: slipway:///{{ ds.meta_data.local_hostname }}
        - name: max-pods
          value: "200"
        name: '{{ ds.meta_data.local_hostname }}'
    preKubeadmCommands:
    - '[ ! -f /run/kubeadm/kubeadm.yaml ] || cat /etc/slipway/kube-proxy.yaml >> /run/kubeadm/kubeadm.yaml'
  machineNaming:
    template: ha-cp-{{ .random }}
  machineTemplate:
    spec:
      deletion:
        nodeDrainTimeoutSeconds: 1800
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: LocalMachineTemplate
        name: ha-control-plane-c4cead8d
  replicas: 3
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
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-control-plane-83f84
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
  clusterName: ha
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: ha
      cluster.x-k8s.io/control-plane: ""
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-web-6214514d
  namespace: default
spec:
  template:
    spec:
      cpu: 1
      image: new
      memory: 1Gi
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-web-fcbe312e
  namespace: default
spec:
  template:
    spec:
      files:
      - content: e3sgbm90IGEgdGVtcGxhdGUgfX0=
        encoding: base64
        path: /etc/motd
        permissions: "0644"
      joinConfiguration:
        nodeRegistration:
          ignorePreflightErrors:
          - SystemVerification
          imagePullPolicy: IfNotPresent
          kubeletExtraArgs:
          - name: provider-id
            value: slipway:///{{ ds.meta_data.local_hostname }}
          - name: max-pods
            value: "200"
          name: '{{ ds.meta_data.local_hostname }}'
      postKubeadmCommands:
      - "true"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-web-47171
  namespace: default
spec:
  clusterName: ha
  deletion:
    order: Oldest
  machineNaming:
    template: ha-web-{{ .random }}
  replicas: 10
  rollout:
    strategy:
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: ha
      cluster.x-k8s.io/deployment-name: ha-web-47171
      slipway.dev/node-group: web
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: ha
        cluster.x-k8s.io/deployment-name: ha-web-47171
        slipway.dev/node-group: web
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: ha-web-fcbe312e
      clusterName: ha
      deletion:
        nodeDrainTimeoutSeconds: 1800
        nodeVolumeDetachTimeoutSeconds: 600
      failureDomain: east
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: LocalMachineTemplate
        name: ha-web-6214514d
      version: v1.34.3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-web-47171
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
  clusterName: ha
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 8
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: ha
      cluster.x-k8s.io/deployment-name: ha-web-47171
      slipway.dev/node-group: web
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachineTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-batch-c4f9ce38
  namespace: default
spec:
  template:
    spec:
      cpu: 2
      image: old
      memory: 2Gi
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-batch-2f7fd6b7
  namespace: default
spec:
  template:
    spec:
      files:
      - content: eA==
        encoding: base64
        path: /etc/batch.conf
        permissions: "0600"
      - content: e3sgbm90IGEgdGVtcGxhdGUgfX0=
        encoding: base64
        path: /etc/motd
        permissions: "0644"
      joinConfiguration:
        nodeRegistration:
          ignorePreflightErrors:
          - SystemVerification
          imagePullPolicy: IfNotPresent
          kubeletExtraArgs:
          - name: provider-id
            value: slipway:///{{ ds.meta_data.local_hostname }}
          - name: max-pods
            value: "200"
          name: '{{ ds.meta_data.local_hostname }}'
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    machineset.cluster.x-k8s.io/skip-preflight-checks: KubeadmVersionSkew
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-batch-122b1
  namespace: default
spec:
  clusterName: ha
  deletion:
    order: Oldest
  machineNaming:
    template: ha-batch-{{ .random }}
  replicas: 1
  rollout:
    strategy:
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: ha
      cluster.x-k8s.io/deployment-name: ha-batch-122b1
      slipway.dev/node-group: batch
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: ha
        cluster.x-k8s.io/deployment-name: ha-batch-122b1
        slipway.dev/node-group: batch
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: ha-batch-2f7fd6b7
      clusterName: ha
      deletion:
        nodeDrainTimeoutSeconds: 1800
        nodeVolumeDetachTimeoutSeconds: 600
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: LocalMachineTemplate
        name: ha-batch-c4f9ce38
      version: v1.33.4
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha-batch-122b1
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
  clusterName: ha
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: ha
      cluster.x-k8s.io/deployment-name: ha-batch-122b1
      slipway.dev/node-group: batch
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: ha
    slipway.dev/cluster-id: "0123456789"
  name: ha
  namespace: default
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
      - 10.32.0.0/16
    serviceDomain: cluster.local
    services:
      cidrBlocks:
      - 10.33.0.0/20
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: ha-control-plane-83f84
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: LocalCluster
    name: ha
