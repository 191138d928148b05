resources:
- bases/storage.example.com_backups.yaml
patches:
#- path: patches/cainjection_in_backups.yaml
