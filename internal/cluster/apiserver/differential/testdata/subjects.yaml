# What the differential test makes requests of: for each subject a valid sample, and edits (merge
# patches) by subresource. Many edits are invalid on purpose. Times are in 2020.
shared:
  app: &app {name: app, image: "app:1"}
  template: &template
    metadata: {labels: {app: web}}
    spec: {containers: [*app]}
  jobTemplate: &jobTemplate
    spec: {restartPolicy: Never, containers: [*app]}
  selector: &selector {matchLabels: {app: web}}
  claim: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  scale: &scale [{spec: {replicas: 3}}, {spec: {replicas: 0}}, {spec: {replicas: 9}}, {spec: {replicas: -1}}]
  counts: &counts
    - status: {replicas: 2, readyReplicas: 1, observedGeneration: 1}
    - status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}
    - status: {readyReplicas: 5}
  workload:
    - &more {spec: {replicas: 3}}
    - &negative {spec: {replicas: -1}}
    - &newImage {spec: {template: {spec: {containers: [{name: app, image: "app:2", ports: [{containerPort: 80}]}]}}}}
    - &noImage {spec: {template: {spec: {containers: [{name: side}]}}}}
    - &otherLabels {spec: {template: {metadata: {labels: {app: other}}}}}
    - &otherSelector {spec: {selector: {matchLabels: {app: other}}, template: {metadata: {labels: {app: other}}}}}
    - &never {spec: {template: {spec: {restartPolicy: Never}}}}

# Edits for every subject.
metadata:
  - metadata: {labels: {tier: web}}
  - metadata: {labels: {tier: db}}
  - metadata: {labels: {tier: null}}
  - metadata: {labels: {tier: "not valid"}}
  - metadata: {annotations: {note: one}}
  - metadata: {annotations: {note: two, other: x}}
  - metadata: {annotations: {"not valid": x}}
  - metadata: {finalizers: [example.com/a]}
  - metadata: {finalizers: [example.com/a, example.com/b]}
  - metadata: {finalizers: [unqualified]}
  - metadata: {finalizers: null}
  - metadata: {finalizers: []}
  - metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: one, controller: true}]}
  - metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: rival, uid: two, controller: true}]}
  - metadata: {uid: another}
  - metadata: {creationTimestamp: "2020-01-01T00:00:00Z"}
  - metadata: {deletionTimestamp: "2020-01-01T00:00:00Z"}
  - metadata: {labels: {tier: 5}}
  - unknownField: true

subjects:
  - name: Pod
    resource: v1/pods
    kind: Pod
    weight: 40
    with: PodDisruptionBudget
    fields: [status.phase=Running, spec.nodeName=, spec.nodeName!=node-1, spec.restartPolicy=Never]
    sample:
      metadata: {labels: {app: web}}
      spec: {restartPolicy: Never, containers: [{name: app, image: "app:1", resources: {requests: {cpu: 100m}}}]}
    edits:
      object:
        - spec: {containers: [{name: app, image: "app:2", resources: {requests: {cpu: 100m}}}]}
        - spec: {containers: [{name: app, image: app}]}
        - spec: {containers: [{name: app, image: "Not An Image"}]}
        - spec: {containers: [*app, {name: side, image: "host:5000/side@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}]}
        - spec: {containers: [{name: Bad_Name, image: x}]}
        - spec: {containers: [{name: app, image: ""}]}
        - spec: {containers: []}
        - spec: {initContainers: [{name: app, image: x}]}
        - spec: {initContainers: [{name: init, image: x, readinessProbe: {exec: {command: [ok]}}}]}
        - spec: {initContainers: [{name: sidecar, image: x, restartPolicy: Always, startupProbe: {grpc: {port: 9}}}]}
        - spec: {containers: [{name: app, image: x, resources: {limits: {cpu: "0.0005", memory: 1024Mi}}}]}
        - spec: {containers: [{name: app, image: x, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]}
        - spec: {containers: [{name: app, image: x, resources: {requests: {example.com/gpu: 1}}}]}
        - spec: {containers: [{name: app, image: x, livenessProbe: {httpGet: {port: web}}, lifecycle: {preStop: {httpGet: {port: 80}}}}]}
        - spec: {containers: [{name: app, image: x, livenessProbe: {successThreshold: 2}}]}
        - spec: {containers: [{name: app, image: x, ports: [{name: much-too-long-a-port-name, containerPort: 70000}]}]}
        - spec: {hostNetwork: true, containers: [{name: app, image: x, ports: [{containerPort: 80}]}]}
        - spec: {containers: [{name: app, image: x, env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}]}
        - spec: {containers: [{name: app, image: x, env: [{name: A, value: a, valueFrom: {secretKeyRef: {name: s}}}]}]}
        - spec: {containers: [{name: app, image: x, volumeMounts: [{name: missing, mountPath: /m}]}]}
        - spec: {volumes: [{name: a}, {name: b, secret: {secretName: s}}, {name: c, configMap: {name: c}}, {name: d, hostPath: {path: /d}}]}
        - spec: {volumes: [{name: a, persistentVolumeClaim: {}}]}
        - spec: {activeDeadlineSeconds: 60}
        - spec: {activeDeadlineSeconds: 30}
        - spec: {activeDeadlineSeconds: 0}
        - spec: {tolerations: [{key: dedicated, operator: Exists}]}
        - spec: {tolerations: [{operator: Exists}]}
        - spec: {tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 5}]}
        - spec: {schedulingGates: [{name: example.com/gate}]}
        - spec: {schedulingGates: null}
        - spec: {nodeSelector: {disk: ssd}}
        - spec: {nodeName: node-2}
        - spec: {restartPolicy: OnFailure}
        - spec: {restartPolicy: Sometimes}
        - spec: {terminationGracePeriodSeconds: 0}
        - spec: {automountServiceAccountToken: false}
        - spec: {serviceAccountName: missing}
        - spec: {priorityClassName: system-node-critical}
        - spec: {priorityClassName: missing}
        - spec: {priority: 7}
        - spec: {runtimeClassName: missing}
        - spec: {hostname: Not.A.Label}
        - spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}}}}
        - spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}, matchLabelKeys: [app]}]}}}
      status:
        - status:
            phase: Running
            podIP: 10.244.0.2
            conditions: [{type: Ready, status: "True", observedGeneration: 1}]
            containerStatuses: [{name: app, state: {running: {startedAt: "2020-01-01T00:00:00.5Z"}}, resources: {}}]
        - status: {phase: Running, observedGeneration: 1, conditions: [{type: Ready, status: "False"}]}
        - status: {phase: Succeeded, containerStatuses: [{name: app, state: {terminated: {exitCode: 0}}}]}
        - status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}
        - status: {containerStatuses: [{name: app, state: {running: {}}}]}
        - status: {conditions: [{type: example.com/gate, status: "True"}]}
        - status: {conditions: [{type: not valid, status: "True"}]}
        - status: {podIP: nonsense}
        - status: {podIPs: [{ip: 10.244.0.3}]}
        - status: {qosClass: Guaranteed}
      resize:
        - spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 200m}}}]}
        - spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}}]}
        - spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 100m, ephemeral-storage: 1Gi}}}]}
      ephemeralcontainers:
        - spec: {ephemeralContainers: [{name: debug, image: "debug:1"}]}
        - spec: {ephemeralContainers: [{name: debug, image: "debug:2"}]}

  - name: PodDisruptionBudget
    resource: policy/v1/poddisruptionbudgets
    kind: PodDisruptionBudget
    weight: 2
    sample: {spec: {minAvailable: 1, selector: *selector}}
    edits:
      object:
        - spec: {minAvailable: 50%}
        - spec: {maxUnavailable: 1}
        - spec: {unhealthyPodEvictionPolicy: AlwaysAllow}
      status:
        - status: {observedGeneration: 1, disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2}
        - status: {observedGeneration: 9, disruptionsAllowed: 2, currentHealthy: 3, desiredHealthy: 1, expectedPods: 3}
        - status: {observedGeneration: 9, disruptionsAllowed: 0, currentHealthy: 0, desiredHealthy: 1, expectedPods: 1}
        - status: {disruptionsAllowed: -1}

  - name: Widget
    resource: example.com/v1/widgets
    kind: Widget
    weight: 26
    with: OldWidget
    fields: [spec.color=red, spec.color!=red]
    sample: {spec: {color: red}}
    edits:
      object:
        - spec: {color: green}
        - spec: {color: pink}
        - spec: {color: null}
        - spec: {replicas: 4}
        - spec: {replicas: 6}
        - spec: {replicas: many}
        - spec: {replicas: null}
        - spec: {max: 10}
        - spec: {note: short}
        - spec: {note: much too long}
        - spec: {serial: one}
        - spec: {serial: two}
        - spec: {tags: [a, b]}
        - spec: {tags: [c]}
        - spec: {tags: [a, a]}
        - spec: {tags: []}
        - spec: {parts: [{name: a}, {name: b, size: 2}]}
        - spec: {parts: [{name: c, unknown: x}]}
        - spec: {parts: [{size: 1}]}
        - spec: {extra: {free: {form: [1, 2.5, true]}}}
        - spec: {embedded: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b}}}}
        - spec: {embedded: {metadata: {name: p}}}
        - spec: {unknown: 1}
        - spec: null
      status:
        - status: {phase: Ready, replicas: 2, selector: app=web}
        - status: {phase: Broken}
        - status: {phase: Lost}
        - status: {unknown: 1}
        - status: null

  # Kubernetes 1.34 can't track who scales a custom object, so these sequences never apply.
  - name: ScaledWidget
    resource: example.com/v1/widgets
    kind: Widget
    weight: 4
    neverApply: true
    sample: {spec: {color: red}}
    edits: {scale: *scale, object: [{spec: {max: 10}}], status: [{status: {replicas: 2, selector: app=web}}]}

  - name: OldWidget
    resource: example.com/v1beta1/widgets
    kind: Widget
    weight: 2
    sample: {spec: {color: green, replicas: 2}}
    edits:
      object: [{spec: {color: blue}}, {spec: {replicas: 7}}]
      status: [{status: {phase: Ready}}]

  - name: ConfigMap
    resource: v1/configmaps
    kind: ConfigMap
    weight: 10
    sample: {data: {a: one}}
    edits:
      object: [{data: {a: two}}, {data: {b: two}}, {data: null}, {data: {"not valid": x}}, {binaryData: {a: eA==}}, {immutable: true}, {immutable: false}]

  - name: Secret
    resource: v1/secrets
    kind: Secret
    weight: 4
    fields: [type=Opaque]
    sample: {data: {a: b25l}}
    edits:
      object: [{stringData: {a: two}}, {data: {b: dHdv}}, {data: {b: "not base64"}}, {type: kubernetes.io/tls}, {type: example.com/own}, {immutable: true}]

  - name: Service
    resource: v1/services
    kind: Service
    weight: 10
    fields: [spec.type=NodePort]
    sample: {spec: {selector: {app: web}, ports: [{name: web, port: 80}]}}
    edits:
      object:
        - spec: {type: NodePort}
        - spec: {type: LoadBalancer}
        - spec: {type: LoadBalancer, externalTrafficPolicy: Local}
        - spec: {type: ClusterIP}
        - spec: {type: ExternalName, externalName: example.com}
        - spec: {clusterIP: None}
        - spec: {clusterIP: ""}
        - spec: {sessionAffinity: ClientIP}
        - spec: {selector: {app: other}}
        - spec: {ports: [{name: web, port: 80}, {name: dns, port: 53, protocol: UDP, targetPort: dns}]}
        - spec: {ports: [{port: 81}, {port: 82}]}
        - spec: {ports: []}
      status:
        - status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}

  - name: Deployment
    resource: apps/v1/deployments
    kind: Deployment
    weight: 10
    sample: {spec: {selector: *selector, template: *template}}
    edits:
      scale: *scale
      status: *counts
      object:
        - *more
        - *negative
        - *newImage
        - *noImage
        - *otherLabels
        - *otherSelector
        - *never
        - spec: {paused: true}
        - spec: {strategy: {type: Recreate}}
        - spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}}

  - name: ReplicaSet
    resource: apps/v1/replicasets
    kind: ReplicaSet
    weight: 3
    sample: {spec: {selector: *selector, template: *template}}
    edits: {scale: *scale, status: *counts, object: [*more, *negative, *newImage, *otherLabels, *otherSelector, *never]}

  - name: StatefulSet
    resource: apps/v1/statefulsets
    kind: StatefulSet
    weight: 6
    sample: {spec: {serviceName: web, selector: *selector, template: *template}}
    edits:
      scale: *scale
      status: *counts
      object:
        - *more
        - *newImage
        - *otherLabels
        - *otherSelector
        - spec: {serviceName: other}
        - spec: {podManagementPolicy: Parallel}
        - spec: {updateStrategy: {type: OnDelete}}
        - spec: {updateStrategy: {type: RollingUpdate}}
        - spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}

  - name: DaemonSet
    resource: apps/v1/daemonsets
    kind: DaemonSet
    weight: 2
    sample: {spec: {selector: *selector, template: *template}}
    edits: {object: [*newImage, *otherLabels, *otherSelector, *never], status: [{status: {numberReady: 1}}]}

  - name: ReplicationController
    resource: v1/replicationcontrollers
    kind: ReplicationController
    sample: {spec: {template: *template}}
    edits: {scale: *scale, status: *counts, object: [*more, *newImage, *otherLabels]}

  - name: Job
    resource: batch/v1/jobs
    kind: Job
    weight: 8
    fields: [status.successful=1]
    sample: {spec: {template: *jobTemplate}}
    edits:
      object:
        - *newImage
        - spec: {parallelism: 2}
        - spec: {completions: 3}
        - spec: {suspend: true}
        - spec: {backoffLimit: -1}
        - spec: {completionMode: Indexed, completions: 2, parallelism: 2}
        - spec: {template: {spec: {nodeSelector: {disk: ssd}}}}
        - spec: {template: {spec: {restartPolicy: Always}}}
        - spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}
      status:
        - status: {active: 1, ready: 1, startTime: "2020-01-01T00:00:00Z"}
        - status: {failed: 1}
        - status: {failed: 0}
        - status: {conditions: [{type: Failed, status: "True"}]}
        - status:
            active: 0
            ready: 0
            succeeded: 1
            startTime: "2020-01-01T00:00:00Z"
            completionTime: "2020-01-01T00:01:00Z"
            conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]

  - name: CronJob
    resource: batch/v1/cronjobs
    kind: CronJob
    weight: 2
    sample: {spec: {schedule: "*/5 * * * *", jobTemplate: {spec: {template: *jobTemplate}}}}
    edits: {object: [{spec: {schedule: "@daily"}}, {spec: {schedule: often}}, {spec: {suspend: true}}], status: [{status: {lastScheduleTime: "2020-01-01T00:00:00Z"}}]}

  - name: PersistentVolumeClaim
    resource: v1/persistentvolumeclaims
    kind: PersistentVolumeClaim
    weight: 4
    sample: {spec: *claim}
    edits:
      object:
        - spec: {resources: {requests: {storage: 2Gi}}}
        - spec: {volumeName: one}
        - spec: {volumeName: two}
        - spec: {storageClassName: fast}
        - spec: {accessModes: []}
      status: [{status: {phase: Bound, capacity: {storage: 1Gi}}}]

  - name: Node
    resource: v1/nodes
    kind: Node
    clusterScoped: true
    weight: 3
    fields: [spec.unschedulable=true]
    sample: {status: {capacity: {cpu: 4}}}
    edits:
      object: [{spec: {unschedulable: true}}, {spec: {taints: null}}, {spec: {taints: [{key: a}]}}, {spec: {providerID: one}}, {spec: {providerID: two}}]
      status: [{status: {conditions: [{type: Ready, status: "True"}]}}, {status: {capacity: {pods: 110}}}]

  - name: Namespace
    resource: v1/namespaces
    kind: Namespace
    clusterScoped: true
    weight: 4
    fields: [status.phase=Active]
    edits:
      finalize: [{spec: {finalizers: []}}, {spec: {finalizers: [example.com/a]}}]
      status: [{status: {phase: Terminating}}, {status: {conditions: [{type: NamespaceContentRemaining, status: "False"}]}}]

  - name: Lease
    resource: coordination.k8s.io/v1/leases
    kind: Lease
    weight: 2
    sample: {spec: {holderIdentity: one}}
    edits: {object: [{spec: {holderIdentity: two, renewTime: "2020-01-01T00:00:00.123456Z"}}, {spec: {leaseDurationSeconds: 0}}]}

  - name: Event
    resource: v1/events
    kind: Event
    weight: 2
    fields: [reason=Started, involvedObject.kind=Pod]
    sample:
      {involvedObject: {kind: Pod, name: a, namespace: default}, reason: Started, type: Normal, action: Start, eventTime: "2020-01-01T00:00:00.000000Z", reportingComponent: c, reportingInstance: i}
    edits: {object: [{count: 2}, {reason: Stopped}, {action: null}, {eventTime: null}]}

  - name: NewEvent
    resource: events.k8s.io/v1/events
    kind: Event
    weight: 2
    fields: [reason=Started, regarding.kind=Pod]
    sample: {regarding: {kind: Pod, name: a, namespace: default}, reason: Started, type: Normal, action: Start, eventTime: "2020-01-01T00:00:00.000000Z", reportingController: c, reportingInstance: i}
    edits: {object: [{series: {count: 2, lastObservedTime: "2020-01-01T00:00:01.000000Z"}}, {note: changed}, {type: Odd}]}

  - name: RoleBinding
    resource: rbac.authorization.k8s.io/v1/rolebindings
    kind: RoleBinding
    sample: {roleRef: {kind: Role, name: one}, subjects: [{kind: User, name: u}]}
    edits: {object: [{roleRef: {name: two}}, {subjects: [{kind: ServiceAccount, name: s}]}]}

  - name: ClusterRoleBinding
    resource: rbac.authorization.k8s.io/v1/clusterrolebindings
    kind: ClusterRoleBinding
    clusterScoped: true
    sample: {roleRef: {kind: ClusterRole, name: one}}
    edits: {object: [{roleRef: {name: two}}, {subjects: [{kind: ServiceAccount, name: s}]}]}

  - name: Role
    resource: rbac.authorization.k8s.io/v1/roles
    kind: Role
    sample: {rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
    edits: {object: [{rules: [{resources: [pods]}]}, {rules: []}]}

  - name: HorizontalPodAutoscaler
    resource: autoscaling/v2/horizontalpodautoscalers
    kind: HorizontalPodAutoscaler
    sample: {spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}}
    edits: {object: [{spec: {minReplicas: 5}}, {spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}], status: [{status: {desiredReplicas: 2}}]}

  - name: Ingress
    resource: networking.k8s.io/v1/ingresses
    kind: Ingress
    sample: {spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
    edits:
      object: [{spec: {defaultBackend: null}}, {spec: {rules: [{host: example.com}]}}, {spec: {rules: [{host: Not_A_Host}]}}]
      status: [{status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}]

  - name: PersistentVolume
    resource: v1/persistentvolumes
    kind: PersistentVolume
    clusterScoped: true
    sample: {spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}
    edits: {object: [{spec: {claimRef: {name: c, namespace: default}}}], status: [{status: {phase: Bound}}]}

  - name: StorageClass
    resource: storage.k8s.io/v1/storageclasses
    kind: StorageClass
    clusterScoped: true
    sample: {provisioner: example.com/one}
    edits: {object: [{provisioner: example.com/two}, {allowVolumeExpansion: true}]}

  - name: PriorityClass
    resource: scheduling.k8s.io/v1/priorityclasses
    kind: PriorityClass
    clusterScoped: true
    sample: {value: 5}
    edits: {object: [{value: 6}, {description: changed}]}

  - name: NetworkPolicy
    resource: networking.k8s.io/v1/networkpolicies
    kind: NetworkPolicy
    sample: {spec: {podSelector: {}}}
    edits: {object: [{spec: {egress: [{ports: [{port: 53}]}]}}]}

  - name: EndpointSlice
    resource: discovery.k8s.io/v1/endpointslices
    kind: EndpointSlice
    sample: {addressType: IPv4, ports: [{port: 80}]}
    edits: {object: [{endpoints: [{addresses: [192.0.2.1]}]}]}

  - {name: Endpoints, resource: v1/endpoints, kind: Endpoints, sample: {subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}}
  - {name: ServiceAccount, resource: v1/serviceaccounts, kind: ServiceAccount, edits: {object: [{secrets: [{name: s, kind: Secret}]}]}}
  - {name: PodTemplate, resource: v1/podtemplates, kind: PodTemplate, sample: {template: *template}, edits: {object: [{template: *jobTemplate}]}}
  - {name: LimitRange, resource: v1/limitranges, kind: LimitRange, sample: {spec: {limits: [{type: Container, max: {cpu: 2}}]}}}
  - {name: ResourceQuota, resource: v1/resourcequotas, kind: ResourceQuota, sample: {spec: {hard: {pods: 2}}}}
  - {name: ControllerRevision, resource: apps/v1/controllerrevisions, kind: ControllerRevision, sample: {revision: 1, data: {a: b}}, edits: {object: [{revision: 2}, {data: {a: c}}]}}
  - {name: ClusterRole, resource: rbac.authorization.k8s.io/v1/clusterroles, kind: ClusterRole, clusterScoped: true}
  - {name: RuntimeClass, resource: node.k8s.io/v1/runtimeclasses, kind: RuntimeClass, clusterScoped: true, sample: {handler: runc}}
  - {name: IngressClass, resource: networking.k8s.io/v1/ingressclasses, kind: IngressClass, clusterScoped: true, sample: {spec: {controller: example.com/c}}}
  - {name: CSIDriver, resource: storage.k8s.io/v1/csidrivers, kind: CSIDriver, clusterScoped: true, sample: {spec: {}}}
  - {name: DeviceClass, resource: resource.k8s.io/v1/deviceclasses, kind: DeviceClass, clusterScoped: true, sample: {spec: {}}}
  - name: ValidatingWebhookConfiguration
    resource: admissionregistration.k8s.io/v1/validatingwebhookconfigurations
    kind: ValidatingWebhookConfiguration
    clusterScoped: true
    # With no rules, the webhook is never called.
    sample: {webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: s, namespace: default}}}]}
    edits:
      object:
        - webhooks: [{name: short, sideEffects: Some, admissionReviewVersions: [v2], timeoutSeconds: 31, clientConfig: {url: "http://a.example.com"}}]
        - webhooks: [{name: a.example.com, clientConfig: {}, failurePolicy: Retry, matchPolicy: Loose}]
        - webhooks:
            - name: a.example.com
              sideEffects: None
              admissionReviewVersions: [v1]
              clientConfig: {service: {name: s, namespace: default, path: relative, port: 0}}
              rules: [{operations: [PATCH, "*"], apiGroups: ["*", apps], resources: ["*/*", pods], scope: Everywhere}]
              objectSelector: {matchExpressions: [{key: a, operator: In}]}
              matchConditions: [{name: a, expression: "object."}, {name: a, expression: "1"}]

  - name: Gadget
    resource: example.com/v2/gadgets
    kind: Gadget
    weight: 6
    with: StoredGadget
    fields: [spec.paint=red, spec.paint!=red]
    sample: {spec: {paint: red}}
    edits:
      object: [{spec: {paint: green}}, {spec: {paint: far too long a name}}, {spec: {paint: null}}, {spec: {replicas: 4}}, {spec: {modern: x}}]
      status: [{status: {phase: Ready}}]
  - name: StoredGadget
    resource: example.com/v1/gadgets
    kind: Gadget
    sample: {spec: {color: blue}}
    edits:
      object: [{spec: {color: red}}, {spec: {replicas: 3}}]
      status: [{status: {phase: Broken}}]
