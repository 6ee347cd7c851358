# A kops cluster on DigitalOcean.
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: prod.example.org
spec:
  cloudProvider: digitalocean
  kubernetesVersion: v1.33.4
  api:
    loadBalancer: {type: Public}
  subnets:
    - {name: fra1, region: fra1, type: Public}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: control-plane}
spec: {role: Master, minSize: 3, maxSize: 3}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: nodes}
spec: {role: Node, minSize: 2, maxSize: 5}
---
# DigitalOcean's answer to `GET /v2/load_balancers`: the account has none yet, so the plan creates one.
{"load_balancers": [], "links": {}, "meta": {"total": 0}}
