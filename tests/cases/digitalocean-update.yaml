# A balancer that kops made, on the second page. The update keeps port 3988 and all that the document does not manage.
cluster:
  balancer:
    type: digitalocean
    name: api-prod
    region: fra1
    dropletTag: "KubernetesCluster-Master:prod"
    allowedClients: [198.51.100.0/24]
    healthCheck: {interval: 5s, timeout: 3, fall: 2, rise: 2}
hosts:
  - {name: cp-1, roles: [control-plane]}
observed:
  digitalocean:
    - load_balancers: [{id: 0a1b2c3d-0000-4000-8000-000000000001, name: api-prod-eu, tag: eu}]
      links: {pages: {next: "https://api.digitalocean.com/v2/load_balancers?page=2"}}
      meta: {total: 2}
    - load_balancers:
        - id: 0a1b2c3d-0000-4000-8000-000000000002
          name: api-prod
          ip: 203.0.113.9
          status: active
          created_at: "2025-01-01T00:00:00Z"
          region: {slug: fra1, name: Frankfurt 1}
          tag: "KubernetesCluster-Master:prod"
          droplet_ids: [1, 2, 3]
          size: lb-medium
          size_unit: 3
          http_idle_timeout_seconds: 600
          firewall: {deny: ["ip:192.0.2.66"]}
          forwarding_rules:
            - {entry_protocol: http, entry_port: 80, target_protocol: http, target_port: 80, certificate_id: ""}
            - {entry_protocol: https, entry_port: 3988, target_protocol: https, target_port: 3988, tls_passthrough: true}
            - {entry_protocol: https, entry_port: 443, target_protocol: https, target_port: 443, tls_passthrough: true}
          health_check:
            protocol: tcp
            port: 443
            path: ""
            check_interval_seconds: 60
            response_timeout_seconds: 5
            unhealthy_threshold: 3
            healthy_threshold: 5
      links: {pages: {prev: "https://api.digitalocean.com/v2/load_balancers?page=1"}}
      meta: {total: 2}
