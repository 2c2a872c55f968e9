# Lets argotop's pod reach Redis and the metrics directly, instead of through the API server.
#
# Apply a policy only if its pods have one already, as in Argo CD's stock manifests. The first policy that
# selects a pod shuts out everyone else, Argo CD included.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argotop-to-redis
spec:
  podSelector:
    matchExpressions:
    - {key: app.kubernetes.io/name, operator: In, values: [argocd-redis, argocd-redis-ha-haproxy]}
  policyTypes: [Ingress]
  ingress:
  - from:
    - podSelector:
        matchLabels: {app.kubernetes.io/name: argotop}
    ports: [{port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argotop-to-controller
spec:
  podSelector:
    matchExpressions:
    - {key: app.kubernetes.io/name, operator: In, values: [argocd-application-controller]}
  policyTypes: [Ingress]
  ingress:
  - from:
    - podSelector:
        matchLabels: {app.kubernetes.io/name: argotop}
    ports: [{port: 8082}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argotop-to-repo-server
spec:
  podSelector:
    matchExpressions:
    - {key: app.kubernetes.io/name, operator: In, values: [argocd-repo-server]}
  policyTypes: [Ingress]
  ingress:
  - from:
    - podSelector:
        matchLabels: {app.kubernetes.io/name: argotop}
    ports: [{port: 8084}]
