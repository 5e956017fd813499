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
apiVersion: v1
kind: Service
metadata: {name: slipway-magnum, namespace: slipway-system}
spec:
  selector: {app.kubernetes.io/name: slipway}
  # A replica has its own writes at once, and the other's a moment later.
  sessionAffinity: ClientIP
  ports: [{name: magnum, port: 9511}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: slipway, namespace: slipway-system}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: slipway}}
  maxUnavailable: 1
  # A broken manager must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
