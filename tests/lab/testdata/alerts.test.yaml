# For `promtool test rules`. The other alerts are tried on a real haproxy.
rule_files: [../../../docs/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="fairlead", instance="cp-1"}', values: 1 1 2 3 4}
      - {series: 'process_start_time_seconds{job="fairlead", instance="cp-2"}', values: 1 1 2 2 2}
    alert_rule_test:
      - eval_time: 4m
        alertname: KubeVIPRestarts
        exp_alerts:
          - exp_labels: {severity: warning, job: fairlead, instance: cp-1}
            exp_annotations: {summary: "kube-vip at cp-1 keeps restarting, and the VIP may be moving."}
