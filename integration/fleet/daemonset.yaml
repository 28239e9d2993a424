# Records each node, and moves its slices to a bucket. Set the first image to where you pushed the
# Containerfile's, and put rclone's settings for the remote "store" into the secret sprof-store.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sprof
spec:
  selector:
    matchLabels: {app: sprof}
  template:
    metadata:
      labels: {app: sprof}
    spec:
      hostPID: true
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64}
      containers:
        - name: record
          image: sprof
          # A limit on CPU time would stop the recorder in the middle of a burst.
          resources:
            requests: {cpu: 20m, memory: 64Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [PERFMON, SYS_PTRACE, DAC_READ_SEARCH, SYS_NICE]
            # The usual profile forbids reading processes outside the container.
            appArmorProfile: {type: Unconfined}
          volumeMounts:
            - {name: slices, mountPath: /slices}
        - name: upload
          image: rclone/rclone
          command:
            - sh
            - -c
            - while sleep 600; do rclone move --exclude '.*' /slices "store:sprof/$(date -u +%F)"; done
          envFrom:
            - secretRef: {name: sprof-store}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: slices, mountPath: /slices}
      volumes:
        - name: slices
          hostPath: {path: /var/lib/sprof, type: DirectoryOrCreate}
