id: "2f1053d14d"
renderer: 1
site: {local: {cidr: 10.213.0.0/16, directory: /var/lib/slipway-local}}
imageName: local-debian-13-kube-v1.34.3
image: {site: local, ref: debian-13-kube-v1.34.3, version: 1.34.3, os: debian, arch: amd64, bootstrap: kubeadm}
cluster:
  site: local
  version: 1.34.3
  controlPlane: {replicas: 3, size: {cpu: 2, memory: 2Gi}}
  nodeGroups:
    - {name: web, replicas: 2, size: {cpu: 1, memory: 1Gi}}
    - {name: batch, replicas: 1, size: {cpu: 2, memory: 2Gi, disk: 20Gi}}
  network: {pods: 10.32.0.0/16, services: 10.33.0.0/20, domain: cluster.local}
