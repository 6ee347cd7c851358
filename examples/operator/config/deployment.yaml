apiVersion: v1
kind: Namespace
metadata:
  name: fairlead-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairlead-operator
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: fairlead-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: fairlead-operator}
    spec:
      serviceAccountName: fairlead-operator
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: fairlead-operator
          args: [-leader-elect, -site=/etc/fairlead/site.yaml, "-health-address=:8081"]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 512Mi}
          # The engine is compiled, and the site document checked, before the port opens.
          startupProbe:
            httpGet: {port: 8081, path: /healthz}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {port: 8081, path: /healthz}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: site, mountPath: /etc/fairlead, readOnly: true}
      volumes:
        - name: site
          configMap: {name: fairlead-site}
