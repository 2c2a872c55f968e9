# The least of Argo CD that runs, less its controller, under the names and labels of a stock installation.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  labels:
    app.kubernetes.io/name: argocd-cm
    app.kubernetes.io/part-of: argocd
data:
  # Every managed cluster is the one API server, so each is watched as little as possible.
  resource.inclusions: |
    - {apiGroups: [""], kinds: [ConfigMap, Service], clusters: ["*"]}
    - {apiGroups: [apps], kinds: [Deployment], clusters: ["*"]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cmd-params-cm
  labels:
    app.kubernetes.io/name: argocd-cmd-params-cm
    app.kubernetes.io/part-of: argocd
data:
  controller.sharding.algorithm: "${algorithm}"
  redis.compression: "${compression}"
---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-secret
  labels:
    app.kubernetes.io/name: argocd-secret
    app.kubernetes.io/part-of: argocd
stringData: {server.secretkey: lab}
---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-redis
stringData: {auth: "${redis_password}"}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: default
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-application-controller
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-repo-server
  labels:
    app.kubernetes.io/component: repo-server
    app.kubernetes.io/name: argocd-repo-server
    app.kubernetes.io/part-of: argocd
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-redis
  labels:
    app.kubernetes.io/component: redis
    app.kubernetes.io/name: argocd-redis
    app.kubernetes.io/part-of: argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argocd-application-controller
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
- {kind: ServiceAccount, name: argocd-application-controller, namespace: "${namespace}"}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-metrics
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/name: argocd-metrics
    app.kubernetes.io/part-of: argocd
spec:
  selector: {app.kubernetes.io/name: argocd-application-controller}
  ports:
  - {name: metrics, port: 8082, targetPort: 8082}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-redis
  labels:
    app.kubernetes.io/component: redis
    app.kubernetes.io/name: argocd-redis
    app.kubernetes.io/part-of: argocd
spec:
  selector: {app.kubernetes.io/name: argocd-redis}
  ports:
  - {name: tcp-redis, port: 6379, targetPort: 6379}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-repo-server
  labels:
    app.kubernetes.io/component: repo-server
    app.kubernetes.io/name: argocd-repo-server
    app.kubernetes.io/part-of: argocd
spec:
  selector: {app.kubernetes.io/name: argocd-repo-server}
  ports:
  - {name: server, port: 8081, targetPort: 8081}
  - {name: metrics, port: 8084, targetPort: 8084}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-redis
  labels:
    app.kubernetes.io/component: redis
    app.kubernetes.io/name: argocd-redis
    app.kubernetes.io/part-of: argocd
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: argocd-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: argocd-redis}
    spec:
      serviceAccountName: argocd-redis
      containers:
      - name: redis
        image: redis:7
        args: [--save, "", --appendonly, "no", --requirepass $(REDIS_PASSWORD)]
        ports: [{containerPort: 6379}]
        env:
        - name: REDIS_PASSWORD
          valueFrom: {secretKeyRef: {name: argocd-redis, key: auth}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
  labels:
    app.kubernetes.io/component: repo-server
    app.kubernetes.io/name: argocd-repo-server
    app.kubernetes.io/part-of: argocd
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: argocd-repo-server}
  template:
    metadata:
      labels: {app.kubernetes.io/name: argocd-repo-server}
    spec:
      serviceAccountName: argocd-repo-server
      containers:
      - name: argocd-repo-server
        image: quay.io/argoproj/argocd:v${version}
        args: [/usr/local/bin/argocd-repo-server]
        ports: [{containerPort: 8081}, {containerPort: 8084}]
        readinessProbe:
          httpGet: {path: /healthz, port: 8084}
        env:
        - name: REDIS_PASSWORD
          valueFrom: {secretKeyRef: {name: argocd-redis, key: auth}}
        - name: ARGOCD_RECONCILIATION_TIMEOUT
          valueFrom: {configMapKeyRef: {name: argocd-cm, key: timeout.reconciliation, optional: true}}
        - name: ARGOCD_REPO_SERVER_PARALLELISM_LIMIT
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.parallelism.limit, optional: true}}
        - name: ARGOCD_REPO_CACHE_EXPIRATION
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: reposerver.repo.cache.expiration, optional: true}}
        - name: REDIS_SERVER
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: redis.server, optional: true}}
        - name: REDIS_COMPRESSION
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: redis.compression, optional: true}}
        - name: REDISDB
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: redis.db, optional: true}}
