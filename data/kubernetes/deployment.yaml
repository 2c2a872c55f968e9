# A pod that only waits, for: kubectl exec -it deploy/argotop -- argotop
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argotop
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argotop
  labels: {app.kubernetes.io/name: argotop}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: argotop}
  template:
    metadata:
      labels: {app.kubernetes.io/name: argotop}
    spec:
      serviceAccountName: argotop
      # As process 1, sleep ignores SIGTERM.
      terminationGracePeriodSeconds: 1
      containers:
      - name: argotop
        image: argotop
        command: [sleep, infinity]
        resources:
          requests: {cpu: 10m, memory: 64Mi}
          limits: {memory: 512Mi}
        securityContext:
          runAsNonRoot: true
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
