apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fairlead-system
resources: [crd.yaml, rbac.yaml, deployment.yaml]
# The name gets a hash of the content, so a changed site document restarts the operator.
configMapGenerator:
  - {name: fairlead-site, files: [site.yaml]}
