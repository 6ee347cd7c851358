cluster:
  name: prod
  revision: 2
  kubernetesVersion: v1.34.3
  initHost: cp-1
  endpoint:
    domain: api.prod.example
  balancer:
    type: haproxy
  cloudInit:
    platform: ec2
hosts:
  - {name: cp-1, roles: [control-plane], address: 10.20.0.11/24}
  - {name: cp-2, roles: [control-plane], address: 10.20.0.12/24}
  - {name: cp-3, roles: [control-plane], address: 10.20.0.13/24}
  - {name: worker, roles: [worker]}
templates:
  user-data.yaml: |
    {% extends "user-data.yaml" %}
    {% block commands %}
    - /usr/local/sbin/init-or-join
    {% endblock %}
