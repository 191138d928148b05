apiVersion: podsim/v1
kind: Scenario
name: objects
target: target.yaml
options: {retries: 5}
steps:
  - create: {}
  - expect: {phase: Running, conditions: {Ready: True}, as: first, for: 1m}
  - do: {action: label, object: first}
  - patch: {object: Pod/p, strategic: {metadata: {annotations: {a: b}}}}
  - patch: {subresource: status, merge: {status: {message: hello}}}
  - expect: {object: {kind: Pod, name: "p*", namespace: default, labels: {marked: "yes"}, nth: 1}, cel: "object.metadata.annotations.a == 'b'"}
  - apply: {file: settings.yaml}
  - probe: {readiness: false}
  - expect: {conditions: {Ready: False}}
  - delete: {grace: 5s, propagation: background}
  - expect: {absent: true}
  - expect: {phases: [Pending, Running, Failed]}
  - never: {phase: Succeeded}
---
apiVersion: podsim/v1
kind: Scenario
name: causes
target: target.yaml
nodes: 1
steps:
  - create: {metadata: {name: a}}
  - exit: {code: 3, message: it broke, pod: a, container: app}
  - expect: {match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 3, message: it broke}}}]}}}
  - create: {metadata: {name: b}}
  - kill: {pod: b, sandbox: false}
  - create: {metadata: {name: c}}
  - oomKill: {pod: c}
  - create: {metadata: {name: d}}
  - loseContainer: {pod: d}
  - create: {metadata: {name: e}}
  - evict: {pod: e, by: kubelet, outcome: killed}
  - create: {metadata: {name: f}}
  - expect: {object: Pod/f, phase: Running}
  - node: {action: reboot, of: Pod/f}
  - node: {action: cordon, name: node-1}
  - wait: 2m
  - expect: {object: Pod/b, phase: Failed}
  - expect: {object: Pod/c, phase: Failed}
  - expect: {object: Pod/d, phase: Failed}
  - expect: {object: Pod/e, phase: Failed}
  - expect: {object: Pod/f, phase: Failed}
  - delete: {object: Pod/f, force: true}
