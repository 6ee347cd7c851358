resources: [cluster-template.yaml]
transformers: [balancer.yaml]
