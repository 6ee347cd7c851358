cluster:
  balancer: {type: external}
  cloudInit: {elasticIP: 203.0.113.80}
hosts:
  - {name: cp-1, roles: [control-plane]}
  - {name: worker-1, roles: [worker]}
templates:
  user-data.yaml: |
    {% extends "user-data.yaml" %}
    {% block files %}
    - {path: /etc/cluster-name, content: {{ cluster.name }}}
    {% endblock %}
    {% block commands %}
    - systemctl enable --now containerd
    {% endblock %}
    {% block extra %}
    packages: [containerd]
    {% endblock %}
