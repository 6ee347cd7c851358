cluster:
  distribution: k3s
  endpoint:
    address: "198.51.100.10"
  balancer:
    type: kube-vip
    mode: bgp
    bgp:
      peers:
        - address: "192.0.2.1"
          as: 65001
  revision: 1
hosts:
  - name: cp-1
    roles: [control-plane]
    address: "192.0.2.11/24"
  - name: cp-2
    roles: [control-plane]
    address: "192.0.2.12/24"
  - name: cp-3
    roles: [control-plane]
    address: "192.0.2.13/24"
  - name: worker-1
    roles: [worker]
    address: "192.0.2.21/24"
templates:
  kube-vip-daemonset.yaml: |
    # Rendered by fairlead. Change the cluster's document, not this file.
    {% for daemonSet in daemonSets %}
    {% if not loop.first %}
    ---
    {% endif %}
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: {{ daemonSet.name }}
      namespace: kube-system
      labels:
        app.kubernetes.io/name: kube-vip
        app.kubernetes.io/managed-by: fairlead
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/instance: {{ daemonSet.name }}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: kube-vip
            app.kubernetes.io/instance: {{ daemonSet.name }}
        spec:
          hostNetwork: true
          priorityClassName: system-node-critical
          serviceAccountName: kube-vip
          tolerations:
            - operator: Exists
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
    {% for role in ["control-plane", "master"] %}
                  - matchExpressions:
                      - {key: {{ "node-role.kubernetes.io/" ~ role }}, operator: Exists}
                      - {key: {{ excludedLabel }}, operator: DoesNotExist}
    {% if daemonSet.nodes %}
                      - {key: kubernetes.io/hostname, operator: In, values: {{ daemonSet.nodes }}}
    {% endif %}
    {% endfor %}
          containers:
            - name: kube-vip
              image: {{ image }}
              imagePullPolicy: IfNotPresent
              args: [manager]
              env:
    {% for variable in daemonSet.env %}
                - name: {{ variable.name }}
    {% if variable.field %}
                  valueFrom:
                    fieldRef:
                      fieldPath: {{ variable.field }}
    {% else %}
                  value: {{ variable.value }}
    {% endif %}
    {% endfor %}
              resources:
                requests:
                  cpu: 50m
                  memory: 48Mi
              securityContext:
                capabilities:
                  drop: [ALL]
                  add: [NET_ADMIN, NET_RAW]
    {% block container %}
    {% endblock %}
    {% block spec %}
    {% endblock %}
    {% endfor %}
