cluster:
  endpoint:
    domain: api.prod.example
    address: "192.0.2.10"
    port: 8443
  interface: eth0
  balancer:
    type: keepalived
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
  haproxy.cfg: |
    {% extends "haproxy.cfg" %}
    {% block extra %}

    listen stats
        mode http
        bind 127.0.0.1:8404
        stats enable
    {% endblock %}
  keepalived-check.sh: |
    #!/bin/sh
    exec curl -fs http://127.0.0.1:{{ healthPort }}/healthz
