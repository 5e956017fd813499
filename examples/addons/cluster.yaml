# Each Secret that is named here needs the label slipway.dev/addon-secret=true.
apiVersion: slipway.dev/v1
kind: ManagedCluster
metadata:
  name: shop
spec:
  site: pve
  version: "1.35"
  network:
    endpointName: api.shop.example.org
  nodeGroups:
    - name: default
      autoscale: {min: 2, max: 6}
      size: {cpu: 4, memory: 16Gi}
  addons:
    network:
      hubble: true
      asn: 64601
    ingress:
      enabled: true
    charts:
      - name: cert-manager
        repository: oci://quay.io/jetstack/charts
        version: v1.21.1
        values:
          crds: {enabled: true}
      - name: external-dns
        repository: https://kubernetes-sigs.github.io/external-dns
        version: 1.21.1
        values:
          provider: {name: rfc2136}
          domainFilters: [shop.example.org]
          txtOwnerId: shop
        valuesFrom: [{secret: shop-dns}]  # extraArgs, with the name server and its key
      - name: dex
        repository: https://charts.dexidp.io
        version: 0.24.0
        values:
          config:
            issuer: https://login.shop.example.org
            storage: {type: kubernetes, config: {inCluster: true}}
        valuesFrom: [{secret: shop-dex}]  # config.connectors and config.staticClients
      - name: kyverno
        repository: https://kyverno.github.io/kyverno
        version: 3.9.0
    manifests:
      - name: issuer
        after: [cert-manager]
        content: |
          apiVersion: cert-manager.io/v1
          kind: ClusterIssuer
          metadata: {name: self-signed}
          spec: {selfSigned: {}}
