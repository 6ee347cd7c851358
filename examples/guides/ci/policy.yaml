policy:
  severity:
    even-control-plane: error
  rules:
    - code: needs-rack
      for: host
      when: cluster.balancer.type == 'keepalived'
      assert: "'rack' in host.labels"
      message: "{{ host.name }} has no rack"
      hint: Add a `rack` label from the asset list.
