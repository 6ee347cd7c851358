port: 6443
healthPort: 8081
maxConnections: 4000
image: docker.io/library/haproxy:3.2.21-alpine
