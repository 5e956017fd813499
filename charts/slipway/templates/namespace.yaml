{{- /* Helm needs a release's own namespace before it installs anything. */}}
{{- if ne .Release.Namespace "slipway-system" }}
apiVersion: v1
kind: Namespace
metadata:
  name: slipway-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    # It holds the Sites' credentials.
    helm.sh/resource-policy: keep
{{- end }}
