id: "0123456789"
renderer: 3
site:
  local: {cidr: 10.213.0.0/16, directory: /var/lib/slipway-local}
  registry: {mirror: "mirror.example.org:5000/cache"}
  proxy: {http: "http://proxy.example.org:3128", https: "http://proxy.example.org:3128", noProxy: [.example.org]}
  ntp: [time.example.org, 192.0.2.123]
  caBundle: &authority |
    -----BEGIN CERTIFICATE-----
    MIIBTzCCAQGgAwIBAgIURg153EO7fq7DpP2aDSPFn3Rq8mgwBQYDK2VwMBwxGjAY
    BgNVBAMMEUV4YW1wbGUgYXV0aG9yaXR5MCAXDTI2MTIyNTE5MTEzNVoYDzIxMjYx
    MjAxMTkxMTM1WjAcMRowGAYDVQQDDBFFeGFtcGxlIGF1dGhvcml0eTAqMAUGAytl
    cAMhAPe08PsLj2/hH0Ni1gJXBV2pxkX6JGe41FYyYzdJ2NGBo1MwUTAdBgNVHQ4E
    FgQU+a2PJ4PqsWc02f4Kc7YjLGwUofswHwYDVR0jBBgwFoAU+a2PJ4PqsWc02f4K
    c7YjLGwUofswDwYDVR0TAQH/BAUwAwEB/zAFBgMrZXADQQBjHAhn+MP6v1bM5fN5
    /kXANcL3q1abxB01XGwIdJSww8cZSgDHPzeZkzueaxRB19atCfdC1+59HR8EfxfE
    56IB
    -----END CERTIFICATE-----
imageName: new
image: {site: local, ref: new, version: 1.34.3, os: ubuntu, arch: amd64, bootstrap: kubeadm}
groupImages:
  batch: {name: old, spec: {site: local, ref: old, version: 1.33.4, os: rocky, arch: amd64, bootstrap: kubeadm}}
cluster:
  site: local
  version: "1.34"
  controlPlane: {replicas: 3, size: {cpu: 2, memory: 2Gi}}
  nodeGroups:
    - {name: batch, replicas: 1, size: {cpu: 2, memory: 2Gi}, version: "1.33"}
  network: {pods: 10.32.0.0/16, services: 10.33.0.0/20, domain: cluster.local, endpointName: api.example.org}
  sshKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f ada@laptop]
  apiServer:
    oidc: {issuerURL: "https://login.example.org", clientID: ha, caBundle: *authority}
    audit: {}
    certSANs: [192.0.2.7]
    admissionPlugins: [AlwaysPullImages]
    tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]
  scheduler: {extraArgs: {profiling: "true"}}
