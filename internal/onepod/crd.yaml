apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tasks.test.podsim.test
spec:
  group: test.podsim.test
  scope: Namespaced
  names: {kind: Task, plural: tasks, singular: task}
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
              properties:
                image: {type: string}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
