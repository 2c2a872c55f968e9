# The logs and Events of apps, in any cluster that they run in. Bind it in their namespaces, or cluster-wide.
# A resource's live YAML also takes get on its kind, which the built-in role view grants for most.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argotop-workloads
rules:
- apiGroups: [""]
  resources: [pods, pods/log]
  verbs: [get]
- apiGroups: [""]
  resources: [events]
  verbs: [list]
