apiVersion: v1
kind: Service
metadata:
  name: slipway
  namespace: slipway-system
  labels: {app.kubernetes.io/name: slipway}
spec:
  selector: {app.kubernetes.io/name: slipway}
  ports:
    - {name: webhooks, port: 443, targetPort: webhooks}
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: slipway, namespace: slipway-system}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: slipway}}
  maxUnavailable: 1
  # A broken manager must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
