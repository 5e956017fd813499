# Where machines run: here, as system containers on the manager's own host.
apiVersion: slipway.dev/v1
kind: Site
metadata:
  name: local
spec:
  local: {}
---
# A machine image and the one Kubernetes version inside it. Build it with:
#   slipway image build -f site.yaml
apiVersion: slipway.dev/v1
kind: NodeImage
metadata:
  name: local-debian-13-kube-v1.34.3
spec:
  site: local
  ref: debian-13-kube-v1.34.3
  version: "1.34.3"
  os: debian  # on an ARM host, add arch: arm64
