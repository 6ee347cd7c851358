# A running balancer, as a terminal shows its audit.
op: check
format: text
sources:
  - {file: examples/imports/haproxy-keepalived/haproxy.cfg}
  - {file: examples/imports/haproxy-keepalived/keepalived.conf}
