apiVersion: apps/v1
kind: Deployment
metadata:
  name: slipway
  namespace: slipway-system
  labels: {app.kubernetes.io/name: slipway}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/name: slipway}}
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: slipway}
    spec:
      serviceAccountName: slipway
      priorityClassName: system-cluster-critical
      enableServiceLinks: false
      {{- with .Values.imagePullSecret }}
      imagePullSecrets: [{name: {{ toJson . }}}]
      {{- end }}
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
      # Only a preference, so that one node can hold both.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: slipway}}
          matchLabelKeys: [pod-template-hash]
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: {{ required "image is required; build one with \"slipway install image\"" .Values.image | toJson }}
          args: [__part, manager]
          env:
            - {name: SLIPWAY_HOME, value: /etc/slipway}
            # clusterctl's library makes a folder there.
            - {name: HOME, value: /tmp}
          # With this prefix, only downloads see a proxy.
          envFrom: [{prefix: SLIPWAY_DOWNLOAD_, secretRef: {name: slipway.downloads, optional: true}}]
          ports:
            - {name: webhooks, containerPort: 9443}
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          startupProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 1, failureThreshold: 300}
          readinessProbe: {httpGet: {path: /readyz, port: health}, periodSeconds: 2, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /healthz, port: health}, timeoutSeconds: 5, failureThreshold: 12}
          # The API server calls a pod for a moment after it is deleted.
          lifecycle: {preStop: {sleep: {seconds: 3}}}
          resources: {{ toJson .Values.resources }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: settings, mountPath: /etc/slipway, readOnly: true}
      volumes:
        - {name: scratch, emptyDir: {}}
        - {name: settings, configMap: {name: slipway-settings, optional: true}}
