# node-1 runs kubespray's nginx. Nothing is known of node-2.
cluster:
  endpoint: {domain: api.harbour.example}
  balancer: {type: haproxy}
hosts:
  - {name: server-1, roles: [control-plane], address: 192.0.2.101}
  - {name: server-2, roles: [control-plane], address: 192.0.2.102}
  - {name: server-3, roles: [control-plane], address: 192.0.2.103}
  - {name: node-1, roles: [worker]}
  - {name: node-2, roles: [worker]}
observed:
  files:
    server-1:
      /etc/hosts: "127.0.0.1 localhost api.harbour.example\n"
      /etc/kubernetes/kubelet.conf: "clusters:\n- cluster:\n    server: https://api.harbour.example:6443\n"
    node-1:
      /etc/kubernetes/kubelet.conf: "clusters:\n- cluster:\n    server: https://localhost:6443\n"
      /etc/kubernetes/manifests/nginx-proxy.yml: |
        kind: Pod
        spec:
          containers: [{name: nginx-proxy, image: "nginx:1.27"}]
          volumes: [{name: config, hostPath: {path: /etc/nginx}}]
      /etc/nginx/nginx.conf: |
        stream {
          upstream api {
            server 192.0.2.101:6443;
            server 192.0.2.104:6443;
          }
          server {
            listen 127.0.0.1:6443;
          }
        }
