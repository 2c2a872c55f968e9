# Every pane but Scalers, in Argo CD's namespace. Read docs/access.md before you bind it to anyone.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argotop-viewer
rules:
- apiGroups: [argoproj.io]
  resources: [applications]
  verbs: [get, list, watch]
- apiGroups: [argoproj.io]
  resources: [appprojects, applicationsets]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [deployments, statefulsets]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps, events, pods, services]
  verbs: [list, watch]
# The clusters. RBAC cannot select by label, so this opens every Secret of the namespace.
- apiGroups: [""]
  resources: [secrets]
  verbs: [list, watch]
# Redis's password.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [argocd-redis]
  verbs: [get]
# What each app costs, errors that Argo CD only logs, and the logs of its pods.
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
# The containers of a pod whose log is opened.
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
# Metrics and Redis, where they cannot be reached directly. Kubernetes 1.35 and later wants both verbs.
- apiGroups: [""]
  resources: [pods/portforward]
  verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argotop-viewer
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argotop-viewer}
subjects:
- {kind: ServiceAccount, name: argotop}
