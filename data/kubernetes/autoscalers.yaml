# The viewer's rights outside Argo CD's namespace, for the Scalers pane. A managed cluster needs the same.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argotop-autoscalers
rules:
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list, watch]
- apiGroups: [autoscaling.k8s.io]
  resources: [verticalpodautoscalers]
  verbs: [list, watch]
- apiGroups: [karpenter.sh]
  resources: [nodepools]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [cluster-autoscaler-status]
  verbs: [list, watch]
# Pending pods, and the real requests of a VPA's pods.
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
# The selector of a VPA's target.
- apiGroups: [apps]
  resources: [daemonsets, deployments, statefulsets]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argotop-autoscalers
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argotop-autoscalers}
subjects:
- {kind: ServiceAccount, name: argotop, namespace: argocd}
