---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: membersets.podsim.test
spec:
  group: podsim.test
  names:
    kind: MemberSet
    listKind: MemberSetList
    plural: membersets
    singular: memberset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              architectures:
                items:
                  type: string
                type: array
              groups:
                items:
                  properties:
                    coreContainers:
                      items:
                        type: string
                      type: array
                    count:
                      maximum: 100
                      minimum: 0
                      type: integer
                    name:
                      maxLength: 40
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    restartPolicy:
                      enum:
                      - Never
                      - OnFailure
                      - Always
                      type: string
                    sidecars:
                      items:
                        properties:
                          image:
                            type: string
                          name:
                            type: string
                          port:
                            format: int32
                            type: integer
                        required:
                        - name
                        type: object
                      type: array
                    stateful:
                      type: boolean
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              image:
                type: string
              topologyLabel:
                type: string
            type: object
          status:
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              members:
                items:
                  properties:
                    addedAt:
                      format: date-time
                      type: string
                    architecture:
                      type: string
                    conditions:
                      items:
                        properties:
                          lastTransitionTime:
                            format: date-time
                            type: string
                          message:
                            type: string
                          reason:
                            type: string
                          status:
                            type: string
                          type:
                            type: string
                        required:
                        - status
                        - type
                        type: object
                      type: array
                    group:
                      type: string
                    id:
                      type: string
                    image:
                      type: string
                    initialized:
                      type: boolean
                    phase:
                      type: string
                    podName:
                      type: string
                    podUID:
                      type: string
                    readyImage:
                      type: string
                    recentTerminations:
                      items:
                        properties:
                          container:
                            type: string
                          exitCode:
                            format: int32
                            type: integer
                          podUID:
                            type: string
                          reason:
                            type: string
                          run:
                            type: string
                          time:
                            format: date-time
                            type: string
                        required:
                        - exitCode
                        - podUID
                        - reason
                        - time
                        type: object
                      type: array
                    replaces:
                      type: string
                    rotation:
                      type: string
                    upgrade:
                      type: boolean
                    zone:
                      type: string
                  required:
                  - group
                  - id
                  - phase
                  - podName
                  type: object
                type: array
              membersAdded:
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
