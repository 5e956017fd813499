# A pod on the group "lag" whose budget allows no eviction.
apiVersion: v1
kind: Pod
metadata:
  name: pinned
  labels: {app: pinned}
spec:
  terminationGracePeriodSeconds: 1
  nodeSelector: {slipway.dev/node-group: lag}
  containers:
    - {name: pinned, image: "localhost/slipway/busybox:stable", command: [sleep, infinity]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pinned
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: pinned}
