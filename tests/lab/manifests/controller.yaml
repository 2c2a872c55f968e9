# The application controller. Its settings come from where a stock installation keeps them.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: argocd-application-controller
  labels:
    app.kubernetes.io/component: application-controller
    app.kubernetes.io/name: argocd-application-controller
    app.kubernetes.io/part-of: argocd
spec:
  replicas: ${replicas}
  serviceName: argocd-application-controller
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: argocd-application-controller}
  template:
    metadata:
      labels: {app.kubernetes.io/name: argocd-application-controller}
    spec:
      serviceAccountName: argocd-application-controller
      containers:
      - name: argocd-application-controller
        image: quay.io/argoproj/argocd:v${version}
        args: [/usr/local/bin/argocd-application-controller]
        ports: [{containerPort: 8082}]
        readinessProbe:
          httpGet: {path: /healthz, port: 8082}
        env:
        - name: REDIS_PASSWORD
          valueFrom: {secretKeyRef: {name: argocd-redis, key: auth}}
        - name: ARGOCD_CONTROLLER_REPLICAS
          value: "${replicas}"
        - name: ARGOCD_CONTROLLER_SHARDING_ALGORITHM
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.sharding.algorithm, optional: true}}
        - name: ARGOCD_RECONCILIATION_TIMEOUT
          valueFrom: {configMapKeyRef: {name: argocd-cm, key: timeout.reconciliation, optional: true}}
        - name: ARGOCD_RECONCILIATION_JITTER
          valueFrom: {configMapKeyRef: {name: argocd-cm, key: timeout.reconciliation.jitter, optional: true}}
        - name: ARGOCD_HARD_RECONCILIATION_TIMEOUT
          valueFrom: {configMapKeyRef: {name: argocd-cm, key: timeout.hard.reconciliation, optional: true}}
        - name: ARGOCD_APPLICATION_CONTROLLER_STATUS_PROCESSORS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.status.processors, optional: true}}
        - name: ARGOCD_APPLICATION_CONTROLLER_OPERATION_PROCESSORS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.operation.processors, optional: true}}
        - name: ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: repo.server, optional: true}}
        - name: ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER_TIMEOUT_SECONDS
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.repo.server.timeout.seconds, optional: true}}
        - name: ARGOCD_APPLICATION_CONTROLLER_PERSIST_RESOURCE_HEALTH
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: controller.resource.health.persist, optional: true}}
        - name: ARGOCD_APPLICATION_NAMESPACES
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: application.namespaces, optional: true}}
        - name: REDIS_SERVER
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: redis.server, optional: true}}
        - name: REDIS_COMPRESSION
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: redis.compression, optional: true}}
        - name: REDISDB
          valueFrom: {configMapKeyRef: {name: argocd-cmd-params-cm, key: redis.db, optional: true}}
