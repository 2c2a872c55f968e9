# A patch that makes the pod record, for: kubectl exec -it deploy/argotop -- argotop --replay /recordings/argotop.rec
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argotop
spec:
  # A recording has one writer at a time.
  strategy: {type: Recreate}
  template:
    spec:
      terminationGracePeriodSeconds: 10
      securityContext: {fsGroup: 65532, fsGroupChangePolicy: OnRootMismatch}
      containers:
      - name: argotop
        command: [argotop, record, /recordings/argotop.rec]
        resources:
          requests: {cpu: 50m, memory: 96Mi}
        volumeMounts:
        - {name: recordings, mountPath: /recordings}
      volumes:
      # It outlasts the container, but not the pod. For that, put a persistentVolumeClaim in its place.
      - name: recordings
        emptyDir: {sizeLimit: 2Gi}
