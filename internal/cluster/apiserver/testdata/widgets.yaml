apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets, shortNames: [wd]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
      selectableFields: [{jsonPath: .spec.color}]
      schema: &schema
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [color]
              x-kubernetes-validations:
                - {rule: self.replicas <= self.max, message: replicas must not pass max}
              properties:
                color: {type: string, enum: [red, green, blue]}
                replicas: {type: integer, default: 1, minimum: 0}
                max: {type: integer, default: 5}
                note: {type: string, nullable: true, maxLength: 8}
                serial:
                  type: string
                  maxLength: 20
                  x-kubernetes-validations: [{rule: self == oldSelf, message: serial is immutable}]
                tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      size: {x-kubernetes-int-or-string: true, default: small}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                embedded: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              default: {}
              properties:
                phase: {type: string, default: New, enum: [New, Ready, Broken]}
                replicas: {type: integer}
                selector: {type: string}
    - name: v1beta1
      served: true
      storage: false
      subresources: {status: {}}
      selectableFields: [{jsonPath: .spec.color}]
      schema: *schema
