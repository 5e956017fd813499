# A web server on a worker, and a pod on the control plane that is ready only
# while it can reach that server through its Service.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hello
spec:
  selector:
    matchLabels: {app: hello}
  template:
    metadata:
      labels: {app: hello}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: hello
          image: localhost/slipway/busybox:stable
          command: [sh, -c, 'mkdir -p /www && echo "Hello from a pod on $NODE" > /www/index.html && exec httpd -f -p 8080 -h /www']
          env:
            - name: NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
---
apiVersion: v1
kind: Service
metadata:
  name: hello
spec:
  type: NodePort
  selector: {app: hello}
  ports:
    - {port: 80, targetPort: 8080, nodePort: 30080}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: caller
spec:
  selector:
    matchLabels: {app: caller}
  template:
    metadata:
      labels: {app: caller}
    spec:
      terminationGracePeriodSeconds: 1
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
      containers:
        - name: caller
          image: localhost/slipway/busybox:stable
          command: [sleep, infinity]
          readinessProbe:
            exec:
              command: [timeout, "2", wget, -qO-, http://hello]
            periodSeconds: 2
            timeoutSeconds: 3
