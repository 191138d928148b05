apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: servers.example.com
spec:
  group: example.com
  names: {kind: Server, listKind: ServerList, plural: servers, singular: server}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [image]
              properties:
                image: {type: string}
            status:
              type: object
              properties:
                phase: {type: string, enum: [Starting, Ready]}
