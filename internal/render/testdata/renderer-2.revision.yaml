id: "0123456789"
renderer: 2
site: {local: {cidr: 10.213.0.0/16, directory: /var/lib/slipway-local, egress: true}, region: north}
imageName: new
image: {site: local, ref: new, version: 1.34.3, os: debian, arch: amd64, bootstrap: kubeadm}
groupImages:
  batch: {name: old, spec: {site: local, ref: old, version: 1.33.4, os: debian, arch: amd64, bootstrap: kubeadm}}
request: 4
replacements: {web: 4}
cluster:
  site: local
  version: "1.34"
  controlPlane: {replicas: 3, size: {cpu: 2, memory: 2Gi}}
  nodeGroups:
    - {name: web, replicas: 10, size: {cpu: 1, memory: 1Gi}, zone: east, role: edge, labels: {a: b}}
    - {name: batch, replicas: 1, size: {cpu: 2, memory: 2Gi}, version: "1.33"}
  network: {pods: 10.32.0.0/16, services: 10.33.0.0/20, domain: cluster.local}
  apiServer: {extraArgs: {event-ttl: 2h, audit-log-maxage: "7"}}
  controllerManager: {extraArgs: {terminated-pod-gc-threshold: "100"}}
  scheduler: {extraArgs: {v: "2"}}
  kubelet: {extraArgs: {max-pods: "200"}}
  healing: {drainTimeout: 30m}
  files:
    - {path: /etc/motd, content: "{{ not a template }}"}
    - {path: /etc/batch.conf, content: x, permissions: "600", groups: [batch]}
  patches:
    - {kind: KubeadmConfigTemplate, group: web, path: /spec/template/spec/postKubeadmCommands/-, value: "true"}
