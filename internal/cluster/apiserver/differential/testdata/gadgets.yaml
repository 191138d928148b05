# A CRD whose versions only a webhook can convert. The tests fill in its clientConfig.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gadgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1]}}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: &subresources
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                color: {type: string}
                replicas: {type: integer, default: 1}
            status: &status
              type: object
              properties:
                phase: {type: string}
                replicas: {type: integer}
    - name: v2
      served: true
      storage: false
      subresources: *subresources
      selectableFields: [{jsonPath: .spec.paint}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                paint: {type: string, maxLength: 12}
                replicas: {type: integer, default: 2}
                modern: {type: string, default: lost}
            status: *status
