# Objects that some release does not keep whole, or refuses. Many are invalid on purpose.
shared:
  - &on42 {action: Restart, exitCodes: {operator: In, values: [42]}}
  - &all {action: RestartAllContainers, exitCodes: {operator: NotIn, values: [0]}}
  - &template {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}
  - &workload {selector: {matchLabels: {app: web}}, template: *template}

# Each is merged into a pod's spec, and into a Deployment's template.
podSpecs:
  - containers: [{name: app, image: x, restartPolicy: Never}]
  - containers: [{name: app, image: x, restartPolicy: Sometimes}]
  - containers: [{name: app, image: x, restartPolicy: Never, restartPolicyRules: [*on42]}]
  - containers: [{name: app, image: x, restartPolicy: Never, restartPolicyRules: [*all]}]
  - containers: [{name: app, image: x, restartPolicyRules: [*on42]}]
  - containers: [{name: app, image: x, restartPolicy: Never, restartPolicyRules: [{action: Stop}, {action: Restart, exitCodes: {operator: Is}}]}]
  - initContainers: [{name: init, image: x, restartPolicy: OnFailure, restartPolicyRules: [*on42]}]
  - initContainers: [{name: init, image: x, restartPolicy: Always, restartPolicyRules: [*all]}]
  - initContainers: [{name: init, image: x, restartPolicy: Never, readinessProbe: {exec: {command: [ok]}}}]
  - initContainers: [{name: init, image: x, restartPolicyRules: [{action: Stop}]}]
  - hostnameOverride: other
  - schedulingGroup: {podGroupName: gang}
  - containers: [{name: app, image: x, lifecycle: {stopSignal: SIGINT}}]
  - containers: [{name: app, image: x, lifecycle: {stopSignal: SIGINT, preStop: {sleep: {seconds: 1}}}}]
  - volumes: [{name: env, emptyDir: {}}]
    containers: [{name: app, image: x, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: env, path: file, key: A, optional: false}}}]}]
  - volumes: [{name: model, image: {reference: "model:1"}}, {name: scratch, emptyDir: {}}]
    containers: [{name: app, image: x, volumeMounts: [{name: model, mountPath: /m}, {name: scratch, mountPath: /s}]}]
  - volumes: [{name: trust, projected: {sources: [{clusterTrustBundle: {name: roots, path: roots.pem}}]}}]
  - volumes:
      - name: identity
        projected:
          sources:
            - podCertificate:
                {signerName: example.com/signer, keyType: ED25519, keyPath: key, maxExpirationSeconds: 7200, userAnnotations: {example.com/a: b}}

# Each is created, and then each of its patches is sent, to the subresource that is named or to the object itself.
objects:
  - resource: v1/pods
    object:
      spec:
        restartPolicy: Never
        nodeName: node-1
        containers: [{name: app, image: x, restartPolicy: Never, restartPolicyRules: [*on42]}]
    patches:
      - status: {status: {resources: {requests: {cpu: 1}}, allocatedResources: {cpu: 1}}}
      - status: {status: {nominatedNodeName: node-2}}
      - status: {status: {podIP: 010.0.0.1, podIPs: [{ip: 010.0.0.1}]}}
      - status:
          status:
            containerStatuses:
              - name: app
                state: {terminated: {exitCode: 42}}
                allocatedResourcesStatus: []
                volumeMounts: [{name: m, mountPath: /m, volumeStatus: {image: {imageRef: x}}}]
      - status: {status: {containerStatuses: [{name: app, state: {running: {}}}]}}
      - status: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 1}}}]}}
      - status: {status: {containerStatuses: [{name: app, state: {running: {}}}]}}
  - resource: v1/pods
    object: {spec: {initContainers: [{name: init, image: x, resources: {requests: {cpu: 1}}}], containers: [{name: app, image: x}]}}
    patches:
      - resize: {spec: {initContainers: [{name: init, image: x, resources: {requests: {cpu: 2}}}]}}
  - resource: v1/persistentvolumeclaims
    object:
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
        dataSourceRef: {kind: PersistentVolumeClaim, name: source, namespace: other}
  - resource: apps/v1/deployments
    object: {spec: *workload}
    patches: [{status: {status: {terminatingReplicas: 1}}}]
  - resource: apps/v1/replicasets
    object: {spec: *workload}
    patches: [{status: {status: {terminatingReplicas: 1}}}]
  - resource: apps/v1/statefulsets
    object: {spec: *workload}
    patches: [{"": {spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}}}]
  - resource: batch/v1/jobs
    object: {spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: app, image: x}]}}}}
    patches:
      - "": {spec: {template: {spec: {containers: [{name: app, image: x, resources: {requests: {cpu: 1}}}]}}}}
      - "": {spec: {template: {spec: {containers: [{name: app, image: other}]}}}}
  - resource: autoscaling/v2/horizontalpodautoscalers
    object:
      spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, behavior: {scaleUp: {tolerance: "0.2"}}}
    patches: [{"": {spec: {maxReplicas: 4}}}, {"": {spec: {minReplicas: 0}}}]
  - resource: v1/services
    object: {metadata: {name: 1st}, spec: {type: ExternalName, externalName: example.com}}
  - resource: v1/nodes
    clusterScoped: true
    object: {status: {declaredFeatures: [A]}}
  - resource: storage.k8s.io/v1/csidrivers
    clusterScoped: true
    object: {spec: {nodeAllocatableUpdatePeriodSeconds: 60}}
    patches: [{"": {spec: {preventPodSchedulingIfMissing: true}}}]
  - resource: resource.k8s.io/v1/deviceclasses
    clusterScoped: true
    object: {spec: {extendedResourceName: example.com/gpu}}
  - resource: resource.k8s.io/v1/resourceslices
    clusterScoped: true
    object:
      spec:
        driver: example.com
        nodeName: node-1
        pool: {name: pool, generation: 1, resourceSliceCount: 1}
        devices: [{name: gpu, bindsToNode: true, allowMultipleAllocations: true}]
