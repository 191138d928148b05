apiVersion: podsim/v1
kind: Scenario
name: root-ca-is-kept
description: Every namespace has it, a pod can mount it, and it comes back when it is changed or deleted.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {automountServiceAccountToken: false, volumes: [{name: ca, configMap: {name: kube-root-ca.crt}}], containers: [{name: app, image: app, volumeMounts: [{name: ca, mountPath: /ca}]}]}}
  - expect: {object: Pod/p, phase: Running}
  - expect: {object: ConfigMap/kube-root-ca.crt, cel: "object.data['ca.crt'].startsWith('-----BEGIN CERTIFICATE') && object.metadata.annotations['kubernetes.io/description'].startsWith('Contains a CA bundle')"}
  - expect: {object: ConfigMap, absent: true}
  - patch: {object: ConfigMap/kube-root-ca.crt, merge: {data: {ca.crt: wrong, more: x}}}
  - expect: {object: ConfigMap/kube-root-ca.crt, cel: "size(object.data) == 1 && object.data['ca.crt'] != 'wrong'"}
  - delete: {object: ConfigMap/kube-root-ca.crt}
  - expect: {object: {kind: ConfigMap, name: kube-root-ca.crt, nth: 2}}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: own}}
  - delete: {object: ConfigMap}
  - expect: {object: ConfigMap, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: endpoints-follow-a-pod
description: From nothing to ready, unready, terminating and gone, in both kinds.
pods: [{containers: {app: {onTerm: {after: 3s}}}}]
steps:
  - apply: {apiVersion: v1, kind: Service, metadata: {name: web, labels: {tier: front}}, spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: 8080, appProtocol: http}]}}
  - expect: {object: Endpoints/web, match: {subsets: null, metadata: {ownerReferences: null, labels: {tier: front, endpoints.kubernetes.io/managed-by: endpoint-controller}}}}
  - expect: {object: EndpointSlice, as: slice, match: {addressType: IPv4, ports: null, endpoints: null, metadata: {generateName: web-, ownerReferences: [{kind: Service, name: web, controller: true, blockOwnerDeletion: true}], labels: {tier: front, kubernetes.io/service-name: web, endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io}}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: web}}, spec: {containers: [{name: app, image: app, readinessProbe: {exec: {command: [ok]}, periodSeconds: 1, failureThreshold: 1}}]}}
  - expect: {object: Endpoints/web, match: {subsets: [{addresses: [{nodeName: node-1, targetRef: {kind: Pod, name: p}}], ports: [{name: http, port: 8080, protocol: TCP, appProtocol: http}]}]}, cel: "'endpoints.kubernetes.io/last-change-trigger-time' in object.metadata.annotations"}
  - expect: {object: slice, match: {ports: [{name: http, port: 8080, protocol: TCP, appProtocol: http}], endpoints: [{nodeName: node-1, targetRef: {name: p}, conditions: {ready: true, serving: true, terminating: false}}]}}
  - probe: {readiness: false}
  - expect: {object: Endpoints/web, match: {subsets: [{addresses: null, notReadyAddresses: [{targetRef: {name: p}}]}]}}
  - expect: {object: slice, match: {endpoints: [{conditions: {ready: false, serving: false, terminating: false}}]}}
  - probe: {readiness: true}
  - expect: {object: slice, match: {endpoints: [{conditions: {ready: true}}]}}
  - delete: {object: Pod/p}
  - expect: {object: slice, match: {endpoints: [{conditions: {ready: false, serving: true, terminating: true}}]}}
  - expect: {object: Endpoints/web, match: {subsets: null}}
  - expect: {object: slice, match: {ports: null, endpoints: null}}
  - delete: {object: Endpoints/web}
  - expect: {object: {kind: Endpoints, name: web, nth: 2}}
  - delete: {object: slice}
  - expect: {object: {kind: EndpointSlice, nth: 2}}
  - delete: {object: Service/web}
  - expect: {object: Endpoints, absent: true}
  - expect: {object: EndpointSlice, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: endpoints-of-a-headless-service
description: Pods that are not ready are published if it says so, with their hostnames. It needs no ports.
steps:
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: named, labels: {app: db}}, spec: {hostname: one, subdomain: peers, readinessGates: [{conditionType: example.com/never}], containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Service, metadata: {name: peers}, spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {app: db}}}
      - {apiVersion: v1, kind: Service, metadata: {name: other}, spec: {selector: {app: db}, ports: [{port: 80}]}}
      - {apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: db.example.com, selector: {app: db}}}
  - expect: {object: Endpoints/peers, match: {metadata: {labels: {service.kubernetes.io/headless: ""}}, subsets: [{ports: null, addresses: [{hostname: one}]}]}}
  - expect: {object: {kind: EndpointSlice, labels: {kubernetes.io/service-name: peers}}, match: {metadata: {labels: {service.kubernetes.io/headless: ""}}, endpoints: [{hostname: one, conditions: {ready: true, serving: false}}]}}
  - expect: {object: Endpoints/other, match: {subsets: [{notReadyAddresses: [{hostname: null, targetRef: {name: named}}]}]}}
  - expect: {object: Endpoints/alias, absent: true, for: 1s}
  - patch: {object: Pod/named, merge: {metadata: {labels: {app: gone}}}}
  - expect: {object: Endpoints/peers, match: {subsets: null}}
  - expect: {object: {kind: EndpointSlice, labels: {kubernetes.io/service-name: peers}}, match: {endpoints: null}}
---
apiVersion: podsim/v1
kind: Scenario
name: endpoints-by-named-ports
description: Pods that give a name different numbers are apart, and one that lacks the name lacks the port.
steps:
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: a, labels: {app: web}}, spec: {containers: [{name: app, image: app, ports: [{name: http, containerPort: 81}]}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: b, labels: {app: web}}, spec: {containers: [{name: app, image: app, ports: [{name: http, containerPort: 82}]}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: c, labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, trafficDistribution: PreferSameNode, ports: [{name: http, port: 80, targetPort: http}, {name: admin, port: 90}]}}
  - expect: {object: Endpoints/web, cel: "size(object.subsets) == 3 && object.subsets.all(s, size(s.ports) == 1 && size(s.addresses) == (s.ports[0].name == 'admin' ? 3 : 1))"}
  - expect: {object: EndpointSlice, match: {ports: [{name: http, port: 81}, {name: admin, port: 90}], endpoints: [{targetRef: {name: a}, hints: {forNodes: [{name: node-1}]}}]}}
  - expect: {object: EndpointSlice, match: {ports: [{name: http, port: 82}], endpoints: [{targetRef: {name: b}}]}}
  - expect: {object: EndpointSlice, match: {endpoints: [{targetRef: {name: c}}]}, cel: "size(object.ports) == 1"}
  - expect: {object: Service/web, cel: "size(owned.ofKind('EndpointSlice')) == 3"}
  - delete: {object: Pod/b}
  - expect: {object: Service/web, cel: "size(owned) == 2"}
---
apiVersion: podsim/v1
kind: Scenario
name: endpoints-are-mirrored
description: Those of a Service with no selector get a slice, unless they ask not to, and go with the Service.
steps:
  - apply:
      - {apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{name: sql, port: 5432}]}}
      - {apiVersion: v1, kind: Endpoints, metadata: {name: db, labels: {tier: back}}, subsets: [{addresses: [{ip: 192.0.2.1, hostname: one}], notReadyAddresses: [{ip: 192.0.2.2}], ports: [{name: sql, port: 5433}]}]}
  - expect: {object: EndpointSlice, match: {metadata: {ownerReferences: [{kind: Endpoints, name: db}], labels: {tier: back, kubernetes.io/service-name: db, endpointslice.kubernetes.io/managed-by: endpointslicemirroring-controller.k8s.io}}, ports: [{name: sql, port: 5433}], endpoints: [{addresses: [192.0.2.1], hostname: one, conditions: {ready: true}}, {addresses: [192.0.2.2], conditions: {ready: false}}]}}
  - patch: {object: Endpoints/db, merge: {metadata: {labels: {endpointslice.kubernetes.io/skip-mirror: "true"}}}}
  - expect: {object: EndpointSlice, absent: true}
  - delete: {object: Service/db}
  - expect: {object: Endpoints/db, absent: true}
