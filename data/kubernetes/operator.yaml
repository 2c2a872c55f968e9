# Every action, on top of the viewer's rights. It allows any other change to an Application too.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argotop-operator
rules:
- apiGroups: [argoproj.io]
  resources: [applications]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argotop-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argotop-operator}
subjects:
- {kind: ServiceAccount, name: argotop}
