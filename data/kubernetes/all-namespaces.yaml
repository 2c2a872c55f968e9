# Applications and ApplicationSets outside Argo CD's namespace, those that no installation watches among them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argotop-all-namespaces
rules:
- apiGroups: [argoproj.io]
  resources: [applications, applicationsets]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argotop-all-namespaces
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argotop-all-namespaces}
subjects:
- {kind: ServiceAccount, name: argotop, namespace: argocd}
