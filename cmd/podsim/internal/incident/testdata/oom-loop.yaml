apiVersion: v1
kind: Pod
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"env":[{"name":"DATABASE_URL","value":"postgres://shop:hunter2-annotation@db/shop"}]}
  creationTimestamp: "2026-03-02T08:14:55Z"
  generateName: checkout-7d9c6b5f48-
  labels:
    app: checkout
    pod-template-hash: 7d9c6b5f48
  name: checkout-7d9c6b5f48-x2lqp
  namespace: shop
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: checkout-7d9c6b5f48
    uid: 0b1f3f0e-52c1-4a55-9d0c-6a1f6f0c2b11
  resourceVersion: "48211937"
  uid: 7c0d2a64-1c0e-4f0b-8f57-0d3f1d9be6a2
spec:
  containers:
  - args:
    - --token=hunter2-argument
    env:
    - name: DATABASE_URL
      value: postgres://shop:hunter2-env@db/shop
    - name: API_KEY
      valueFrom:
        secretKeyRef:
          key: key
          name: checkout
    image: registry.example.com/shop/checkout:4.12.0
    imagePullPolicy: IfNotPresent
    lifecycle:
      preStop:
        exec:
          command: [drain, hunter2-hook]
    name: checkout
    readinessProbe:
      failureThreshold: 3
      httpGet:
        httpHeaders:
        - name: Authorization
          value: Bearer hunter2-header
        path: /ready?key=hunter2-path
        port: http
        scheme: HTTP
      initialDelaySeconds: 5
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 1
    resources:
      limits:
        memory: 64Gi
      requests:
        cpu: "12"
        memory: 64Gi
    volumeMounts:
    - mountPath: /data
      name: data
  - image: registry.example.com/mesh/proxy:1.9
    name: proxy
  imagePullSecrets:
  - name: registry
  initContainers:
  - command: [migrate, hunter2-command]
    image: registry.example.com/shop/checkout:4.12.0
    name: migrate
  nodeName: pool-b-7f3k
  nodeSelector:
    pool: b
  priority: 1000
  priorityClassName: shop
  restartPolicy: Always
  serviceAccountName: checkout
  terminationGracePeriodSeconds: 30
  volumes:
  - name: data
    persistentVolumeClaim:
      claimName: checkout
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2026-03-02T08:15:09Z"
    status: "True"
    type: Initialized
  - lastProbeTime: null
    lastTransitionTime: "2026-03-02T09:02:31Z"
    message: 'containers with unready status: [checkout]'
    reason: ContainersNotReady
    status: "False"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: "2026-03-02T08:14:55Z"
    status: "True"
    type: PodScheduled
  containerStatuses:
  - image: registry.example.com/shop/checkout:4.12.0
    lastState:
      terminated:
        exitCode: 137
        finishedAt: "2026-03-02T09:02:31Z"
        reason: OOMKilled
        startedAt: "2026-03-02T09:01:49Z"
    name: checkout
    ready: false
    restartCount: 12
    started: false
    state:
      waiting:
        message: back-off 5m0s restarting failed container=checkout pod=checkout-7d9c6b5f48-x2lqp_shop(7c0d2a64-1c0e-4f0b-8f57-0d3f1d9be6a2)
        reason: CrashLoopBackOff
  - image: registry.example.com/mesh/proxy:1.9
    lastState: {}
    name: proxy
    ready: true
    restartCount: 0
    started: true
    state:
      running:
        startedAt: "2026-03-02T08:15:11Z"
  hostIP: 10.0.4.17
  initContainerStatuses:
  - image: registry.example.com/shop/checkout:4.12.0
    lastState: {}
    name: migrate
    ready: true
    restartCount: 0
    started: false
    state:
      terminated:
        exitCode: 0
        finishedAt: "2026-03-02T08:15:08Z"
        reason: Completed
        startedAt: "2026-03-02T08:15:01Z"
  phase: Running
  podIP: 10.8.3.41
  qosClass: Burstable
  startTime: "2026-03-02T08:14:55Z"
