cluster:
  balancer:
    type: digitalocean
    name: api_prod
    region: nyc2
    dropletTag: prod.example
    vpcId: default
    sizeUnit: 2
    healthCheck: {protocol: http, interval: 2s, fall: 11}
    forwardingRules:
      - {entryProtocol: http, entryPort: 443}
      - {entryProtocol: tcp, entryPort: 443, tlsPassthrough: true}
      - {entryProtocol: udp, entryPort: 50053, targetProtocol: tcp}
      - {entryProtocol: https, entryPort: 8443, tlsPassthrough: true, certificateId: 5e6f}
      - {entryProtocol: http3, entryPort: 8444, certificateId: 5e6f}
      - {entryProtocol: tcp, entryPort: 22, certificateId: 5e6f}
      - {entryPort: 80}
hosts:
  - {name: cp-1, roles: [control-plane]}
