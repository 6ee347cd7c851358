apiVersion: v1
kind: ServiceAccount
metadata:
  name: fairlead-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-operator
rules:
  - {apiGroups: [fairlead.dev], resources: [hostedbalancers], verbs: [get, list, watch, patch]}
  - {apiGroups: [fairlead.dev], resources: [hostedbalancers/status, hostedbalancers/finalizers], verbs: [update]}
  - {apiGroups: [metal3.io], resources: [baremetalhosts], verbs: [list, watch, patch]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [configmaps, services], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [apps], resources: [daemonsets, deployments], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fairlead-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fairlead-operator}
subjects: [{kind: ServiceAccount, name: fairlead-operator}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fairlead-leader-election
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fairlead-leader-election
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fairlead-leader-election}
subjects: [{kind: ServiceAccount, name: fairlead-operator}]
---
# Bind this in a tenant's namespace. It gives no right to the objects that the operator makes there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fairlead-tenant
rules:
  - {apiGroups: [fairlead.dev], resources: [hostedbalancers], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [get, list, watch]}
