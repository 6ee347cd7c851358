# Prometheus rules for `metricsPort`. They take its targets to be in the job `fairlead`.
groups:
  - name: fairlead
    rules:
      - alert: BalancerDown
        expr: up{job="fairlead"} == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "The balancer at {{ $labels.instance }} does not answer."}

      - alert: NoServer
        expr: haproxy_backend_active_servers{job="fairlead", proxy=~".+-servers"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "haproxy at {{ $labels.instance }} has no server left in {{ $labels.proxy }}."}

      # haproxy 2.4 or later.
      - alert: ServerDown
        expr: haproxy_server_status{job="fairlead", proxy=~".+-servers", state="DOWN"} == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "haproxy at {{ $labels.instance }} has taken {{ $labels.server }} out of {{ $labels.proxy }}."}

      - alert: NoAPIServerReady
        expr: haproxy_backend_active_servers{job="fairlead", proxy="api-ready"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No API server is ready for {{ $labels.instance }}. If they still answer, look at etcd."}

      - alert: NearConnectionLimit
        expr: haproxy_frontend_current_sessions{job="fairlead"} / haproxy_frontend_limit_sessions > 0.8
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.proxy }} at {{ $labels.instance }} is close to its maxConnections."}

      # kube-vip has no metric for the API's VIP, but it exits whenever it loses the lease.
      - alert: KubeVIPRestarts
        expr: changes(process_start_time_seconds{job="fairlead"}[30m]) > 2
        labels: {severity: warning}
        annotations: {summary: "kube-vip at {{ $labels.instance }} keeps restarting, and the VIP may be moving."}
