{{- define "pod" -}}
# Rendered by fairlead. Change the cluster's document, not this file.
apiVersion: v1
kind: Pod
metadata:
  name: haproxy
  namespace: kube-system
  labels:
    fairlead.dev/manifest: fairlead-manifest-id-goes-here
    k8s-app: kube-haproxy
    app.kubernetes.io/managed-by: fairlead
  annotations:
    fairlead.dev/config-dir: /etc/fairlead/haproxy
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  # kubelet does not look a static pod's priority class up.
  priority: 2000001000
  terminationGracePeriodSeconds: 5
  containers:
    - name: haproxy
      image: "{{ .Values.image }}"
      imagePullPolicy: IfNotPresent
      resources:
        requests:
          cpu: 25m
          memory: 32Mi
      livenessProbe:
        httpGet:
          host: 127.0.0.1
          port: {{ .Values.healthPort }}
          path: /healthz
        timeoutSeconds: 5
      readinessProbe:
        httpGet:
          host: 127.0.0.1
          port: {{ .Values.healthPort }}
          path: /healthz
        timeoutSeconds: 5
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - name: config
          mountPath: /usr/local/etc/haproxy
          readOnly: true
  volumes:
    - name: config
      hostPath:
        path: /etc/fairlead/haproxy
        type: Directory
{{ end -}}
{{- $pod := include "pod" . -}}
{{- replace "fairlead-manifest-id-goes-here" (sha256sum $pod | trunc 15 | print "m") $pod -}}
