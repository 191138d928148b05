resources:
- storage_v1_backup.yaml
