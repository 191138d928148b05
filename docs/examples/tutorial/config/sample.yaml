apiVersion: example.com/v1
kind: Server
metadata:
  name: web
spec:
  image: example.com/web:1
