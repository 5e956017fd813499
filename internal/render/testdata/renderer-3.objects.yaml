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
        certSANs:
        - 192.0.2.7
        - api.example.org
        extraArgs:
        - name: audit-log-maxage
          value: "30"
        - name: audit-log-maxbackup
          value: "10"
        - name: audit-log-maxsize
          value: "100"
        - name: audit-log-path
          value: /var/log/kubernetes/audit/audit.log
        - name: audit-policy-file
          value: /etc/kubernetes/audit/policy.yaml
        - name: enable-admission-plugins
          value: AlwaysPullImages,NodeRestriction
        - name: oidc-ca-file
          value: /etc/kubernetes/pki/oidc-ca.crt
        - name: oidc-client-id
          value: ha
        - name: oidc-groups-claim
          value: groups
        - name: oidc-groups-prefix
          value: 'oidc:'
        - name: oidc-issuer-url
          value: https://login.example.org
        - name: oidc-username-claim
          value: sub
        - name: oidc-username-prefix
          value: 'oidc:'
        - name: profiling
          value: "false"
        - name: tls-cipher-suites
          value: TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
        extraEnvs:
        - name: HTTP_PROXY
          value: http://proxy.example.org:3128
        - name: http_proxy
          value: http://proxy.example.org:3128
        - name: HTTPS_PROXY
          value: http://proxy.example.org:3128
        - name: https_proxy
          value: http://proxy.example.org:3128
        - name: NO_PROXY
          value: .cluster.local,.example.org,.svc,10.0.0.0/8,10.32.0.0/16,10.33.0.0/20,127.0.0.0/8,169.254.0.0/16,172.16.0.0/12,192.168.0.0/16,api.example.org,localhost
        - name: no_proxy
          value: .cluster.local,.example.org,.svc,10.0.0.0/8,10.32.0.0/16,10.33.0.0/20,127.0.0.0/8,169.254.0.0/16,172.16.0.0/12,192.168.0.0/16,api.example.org,localhost
        extraVolumes:
        - hostPath: /etc/kubernetes/audit
          mountPath: /etc/kubernetes/audit
          name: audit-policy
          pathType: Directory
          readOnly: true
        - hostPath: /var/log/kubernetes/audit
          mountPath: /var/log/kubernetes/audit
          name: audit-log
          pathType: DirectoryOrCreate
      controllerManager:
        extraArgs:
        - name: profiling
          value: "false"
      dns:
        imageRepository: mirror.example.org:5000/cache/registry.k8s.io/coredns
      imageRepository: mirror.example.org:5000/cache/registry.k8s.io
      scheduler:
        extraArgs:
        - name: profiling
          value: "true"
    files:
    - content: |
        ---
        apiVersion: kubeproxy.config.k8s.io/v1alpha1
        kind: KubeProxyConfiguration
        conntrack:
          maxPerCore: 0
      path: /etc/slipway/kube-proxy.yaml
      permissions: "0644"
    - content: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJUekNDQVFHZ0F3SUJBZ0lVUmcxNTNFTzdmcTdEcFAyYURTUEZuM1JxOG1nd0JRWURLMlZ3TUJ3eEdqQVkKQmdOVkJBTU1FVVY0WVcxd2JHVWdZWFYwYUc5eWFYUjVNQ0FYRFRJMk1USXlOVEU1TVRFek5Wb1lEekl4TWpZeApNakF4TVRreE1UTTFXakFjTVJvd0dBWURWUVFEREJGRmVHRnRjR3hsSUdGMWRHaHZjbWwwZVRBcU1BVUdBeXRsCmNBTWhBUGUwOFBzTGoyL2hIME5pMWdKWEJWMnB4a1g2SkdlNDFGWXlZemRKMk5HQm8xTXdVVEFkQmdOVkhRNEUKRmdRVSthMlBKNFBxc1djMDJmNEtjN1lqTEd3VW9mc3dId1lEVlIwakJCZ3dGb0FVK2EyUEo0UHFzV2MwMmY0SwpjN1lqTEd3VW9mc3dEd1lEVlIwVEFRSC9CQVV3QXdFQi96QUZCZ01yWlhBRFFRQmpIQWhuK01QNnYxYk01Zk41Ci9rWEFOY0wzcTFhYnhCMDFYR3dJZEpTd3c4Y1pTZ0RIUHplWmt6dWVheFJCMTlhdENmZEMxKzU5SFI4RWZ4ZkUKNTZJQgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      encoding: base64
      path: /etc/kubernetes/pki/oidc-ca.crt
      permissions: "0644"
    - content: YXBpVmVyc2lvbjogYXVkaXQuazhzLmlvL3YxCmtpbmQ6IFBvbGljeQpvbWl0U3RhZ2VzOiBbUmVxdWVzdFJlY2VpdmVkXQpvbWl0TWFuYWdlZEZpZWxkczogdHJ1ZQpydWxlczoKICAjIFByb2JlcyBhbmQgaGVhcnRiZWF0cyB3b3VsZCBiZSBtb3N0IG9mIHRoZSBsb2cuCiAgLSBsZXZlbDogTm9uZQogICAgbm9uUmVzb3VyY2VVUkxzOiBbL2hlYWx0aHoqLCAvbGl2ZXoqLCAvcmVhZHl6KiwgL3ZlcnNpb25dCiAgLSBsZXZlbDogTm9uZQogICAgdmVyYnM6IFtnZXQsIHVwZGF0ZSwgcGF0Y2hdCiAgICB1c2VyR3JvdXBzOiBbc3lzdGVtOm5vZGVzXQogICAgcmVzb3VyY2VzOgogICAgICAtIHtncm91cDogY29vcmRpbmF0aW9uLms4cy5pbywgcmVzb3VyY2VzOiBbbGVhc2VzXX0KICAgICAgLSB7Z3JvdXA6ICIiLCByZXNvdXJjZXM6IFtub2Rlcy9zdGF0dXNdfQogIC0gbGV2ZWw6IE5vbmUKICAgIHVzZXJzOiBbc3lzdGVtOmFwaXNlcnZlciwgc3lzdGVtOmt1YmUtY29udHJvbGxlci1tYW5hZ2VyLCBzeXN0ZW06a3ViZS1zY2hlZHVsZXJdCiAgICByZXNvdXJjZXM6CiAgICAgIC0ge2dyb3VwOiBjb29yZGluYXRpb24uazhzLmlvLCByZXNvdXJjZXM6IFtsZWFzZXNdfQogICMgRXZlcnkgdXNlIG9mIHRoZXNlIGlzIGxvZ2dlZCwgYW5kIG5ldmVyIGEgYm9keS4KICAtIGxldmVsOiBNZXRhZGF0YQogICAgcmVzb3VyY2VzOgogICAgICAtIHtncm91cDogIiIsIHJlc291cmNlczogW3NlY3JldHMsIGNvbmZpZ21hcHMsIHNlcnZpY2VhY2NvdW50cy90b2tlbl19CiAgICAgIC0ge2dyb3VwOiBhdXRoZW50aWNhdGlvbi5rOHMuaW99CiAgLSBsZXZlbDogTm9uZQogICAgdmVyYnM6IFtnZXQsIGxpc3QsIHdhdGNoXQogICAgdXNlcnM6IFtzeXN0ZW06YXBpc2VydmVyLCBzeXN0ZW06a3ViZS1jb250cm9sbGVyLW1hbmFnZXIsIHN5c3RlbTprdWJlLXNjaGVkdWxlcl0KICAtIGxldmVsOiBOb25lCiAgICB2ZXJiczogW2dldCwgbGlzdCwgd2F0Y2hdCiAgICB1c2VyR3JvdXBzOiBbc3lzdGVtOm5vZGVzXQogIC0gbGV2ZWw6IFJlcXVlc3QKICAgIHZlcmJzOiBbY3JlYXRlLCB1cGRhdGUsIHBhdGNoLCBkZWxldGUsIGRlbGV0ZWNvbGxlY3Rpb25dCiAgICByZXNvdXJjZXM6CiAgICAgIC0ge2dyb3VwOiByYmFjLmF1dGhvcml6YXRpb24uazhzLmlvfQogICAgICAtIHtncm91cDogYWRtaXNzaW9ucmVnaXN0cmF0aW9uLms4cy5pb30KICAtIGxldmVsOiBNZXRhZGF0YQo=
      encoding: base64
      path: /etc/kubernetes/audit/policy.yaml
      permissions: "0600"
    - content: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJUekNDQVFHZ0F3SUJBZ0lVUmcxNTNFTzdmcTdEcFAyYURTUEZuM1JxOG1nd0JRWURLMlZ3TUJ3eEdqQVkKQmdOVkJBTU1FVVY0WVcxd2JHVWdZWFYwYUc5eWFYUjVNQ0FYRFRJMk1USXlOVEU1TVRFek5Wb1lEekl4TWpZeApNakF4TVRreE1UTTFXakFjTVJvd0dBWURWUVFEREJGRmVHRnRjR3hsSUdGMWRHaHZjbWwwZVRBcU1BVUdBeXRsCmNBTWhBUGUwOFBzTGoyL2hIME5pMWdKWEJWMnB4a1g2SkdlNDFGWXlZemRKMk5HQm8xTXdVVEFkQmdOVkhRNEUKRmdRVSthMlBKNFBxc1djMDJmNEtjN1lqTEd3VW9mc3dId1lEVlIwakJCZ3dGb0FVK2EyUEo0UHFzV2MwMmY0SwpjN1lqTEd3VW9mc3dEd1lEVlIwVEFRSC9CQVV3QXdFQi96QUZCZ01yWlhBRFFRQmpIQWhuK01QNnYxYk01Zk41Ci9rWEFOY0wzcTFhYnhCMDFYR3dJZEpTd3c4Y1pTZ0RIUHplWmt6dWVheFJCMTlhdENmZEMxKzU5SFI4RWZ4ZkUKNTZJQgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      encoding: base64
      path: /usr/local/share/ca-certificates/slipway-1.crt
      permissions: "0644"
    - content: SFRUUF9QUk9YWT0iaHR0cDovL3Byb3h5LmV4YW1wbGUub3JnOjMxMjgiCmh0dHBfcHJveHk9Imh0dHA6Ly9wcm94eS5leGFtcGxlLm9yZzozMTI4IgpIVFRQU19QUk9YWT0iaHR0cDovL3Byb3h5LmV4YW1wbGUub3JnOjMxMjgiCmh0dHBzX3Byb3h5PSJodHRwOi8vcHJveHkuZXhhbXBsZS5vcmc6MzEyOCIKTk9fUFJPWFk9Ii5jbHVzdGVyLmxvY2FsLC5leGFtcGxlLm9yZywuc3ZjLDEwLjAuMC4wLzgsMTAuMzIuMC4wLzE2LDEwLjMzLjAuMC8yMCwxMjcuMC4wLjAvOCwxNjkuMjU0LjAuMC8xNiwxNzIuMTYuMC4wLzEyLDE5Mi4xNjguMC4wLzE2LGFwaS5leGFtcGxlLm9yZyxsb2NhbGhvc3QiCm5vX3Byb3h5PSIuY2x1c3Rlci5sb2NhbCwuZXhhbXBsZS5vcmcsLnN2YywxMC4wLjAuMC84LDEwLjMyLjAuMC8xNiwxMC4zMy4wLjAvMjAsMTI3LjAuMC4wLzgsMTY5LjI1NC4wLjAvMTYsMTcyLjE2LjAuMC8xMiwxOTIuMTY4LjAuMC8xNixhcGkuZXhhbXBsZS5vcmcsbG9jYWxob3N0Igo=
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
    initConfiguration:
      nodeRegistration:
        ignorePreflightErrors:
        - SystemVerification
        imagePullPolicy: IfNotPresent
        kubeletExtraArgs:
        - name: provider-id
          value: slipway:///{{ ds.meta_data.local_hostname }}
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
        name: '{{ ds.meta_data.local_hostname }}'
    joinConfiguration:
      nodeRegistration:
        ignorePreflightErrors:
        - SystemVerification
        imagePullPolicy: IfNotPresent
        kubeletExtraArgs:
        - name: provider-id
          value: slipway:///{{ ds.meta_data.local_hostname }}
        - name: tls-cipher-suites
          value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
        name: '{{ ds.meta_data.local_hostname }}'
    ntp:
      enabled: true
      servers:
      - 192.0.2.123
      - time.example.org
    preKubeadmCommands:
    - update-ca-certificates || exit 1
    - sh /etc/slipway/use-mirror.sh 'mirror.example.org:5000/cache/registry.k8s.io'
      || exit 1
    - systemctl daemon-reload || exit 1
    - systemctl restart containerd || exit 1
    - '[ ! -f /run/kubeadm/kubeadm.yaml ] || cat /etc/slipway/kube-proxy.yaml >> /run/kubeadm/kubeadm.yaml'
    users:
    - name: slipway
      shell: /bin/bash
      sshAuthorizedKeys:
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f
      sudo: ALL=(ALL) NOPASSWD:ALL
  machineNaming:
    template: ha-cp-{{ .random }}
  machineTemplate:
    spec:
      deletion:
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
  name: ha-batch-05704b4a
  namespace: default
spec:
  template:
    spec:
      files:
      - content: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJUekNDQVFHZ0F3SUJBZ0lVUmcxNTNFTzdmcTdEcFAyYURTUEZuM1JxOG1nd0JRWURLMlZ3TUJ3eEdqQVkKQmdOVkJBTU1FVVY0WVcxd2JHVWdZWFYwYUc5eWFYUjVNQ0FYRFRJMk1USXlOVEU1TVRFek5Wb1lEekl4TWpZeApNakF4TVRreE1UTTFXakFjTVJvd0dBWURWUVFEREJGRmVHRnRjR3hsSUdGMWRHaHZjbWwwZVRBcU1BVUdBeXRsCmNBTWhBUGUwOFBzTGoyL2hIME5pMWdKWEJWMnB4a1g2SkdlNDFGWXlZemRKMk5HQm8xTXdVVEFkQmdOVkhRNEUKRmdRVSthMlBKNFBxc1djMDJmNEtjN1lqTEd3VW9mc3dId1lEVlIwakJCZ3dGb0FVK2EyUEo0UHFzV2MwMmY0SwpjN1lqTEd3VW9mc3dEd1lEVlIwVEFRSC9CQVV3QXdFQi96QUZCZ01yWlhBRFFRQmpIQWhuK01QNnYxYk01Zk41Ci9rWEFOY0wzcTFhYnhCMDFYR3dJZEpTd3c4Y1pTZ0RIUHplWmt6dWVheFJCMTlhdENmZEMxKzU5SFI4RWZ4ZkUKNTZJQgotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
        encoding: base64
        path: /etc/pki/ca-trust/source/anchors/slipway-1.crt
        permissions: "0644"
      - content: SFRUUF9QUk9YWT0iaHR0cDovL3Byb3h5LmV4YW1wbGUub3JnOjMxMjgiCmh0dHBfcHJveHk9Imh0dHA6Ly9wcm94eS5leGFtcGxlLm9yZzozMTI4IgpIVFRQU19QUk9YWT0iaHR0cDovL3Byb3h5LmV4YW1wbGUub3JnOjMxMjgiCmh0dHBzX3Byb3h5PSJodHRwOi8vcHJveHkuZXhhbXBsZS5vcmc6MzEyOCIKTk9fUFJPWFk9Ii5jbHVzdGVyLmxvY2FsLC5leGFtcGxlLm9yZywuc3ZjLDEwLjAuMC4wLzgsMTAuMzIuMC4wLzE2LDEwLjMzLjAuMC8yMCwxMjcuMC4wLjAvOCwxNjkuMjU0LjAuMC8xNiwxNzIuMTYuMC4wLzEyLDE5Mi4xNjguMC4wLzE2LGFwaS5leGFtcGxlLm9yZyxsb2NhbGhvc3QiCm5vX3Byb3h5PSIuY2x1c3Rlci5sb2NhbCwuZXhhbXBsZS5vcmcsLnN2YywxMC4wLjAuMC84LDEwLjMyLjAuMC8xNiwxMC4zMy4wLjAvMjAsMTI3LjAuMC4wLzgsMTY5LjI1NC4wLjAvMTYsMTcyLjE2LjAuMC8xMiwxOTIuMTY4LjAuMC8xNixhcGkuZXhhbXBsZS5vcmcsbG9jYWxob3N0Igo=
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
      joinConfiguration:
        nodeRegistration:
          ignorePreflightErrors:
          - SystemVerification
          imagePullPolicy: IfNotPresent
          kubeletExtraArgs:
          - name: provider-id
            value: slipway:///{{ ds.meta_data.local_hostname }}
          - name: tls-cipher-suites
            value: TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
          name: '{{ ds.meta_data.local_hostname }}'
      ntp:
        enabled: true
        servers:
        - 192.0.2.123
        - time.example.org
      preKubeadmCommands:
      - update-ca-trust extract || exit 1
      - sh /etc/slipway/use-mirror.sh 'mirror.example.org:5000/cache/registry.k8s.io'
        || exit 1
      - systemctl daemon-reload || exit 1
      - systemctl restart containerd || exit 1
      users:
      - name: slipway
        shell: /bin/bash
        sshAuthorizedKeys:
        - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f
        sudo: ALL=(ALL) NOPASSWD:ALL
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
          name: ha-batch-05704b4a
      clusterName: ha
      deletion:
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
