apiVersion: storage.example.com/v1
kind: Backup
metadata:
  name: backup-sample
  labels:
    app.kubernetes.io/name: backup-operator
spec:
  # TODO: fill in
