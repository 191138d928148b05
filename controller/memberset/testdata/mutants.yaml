- name: evicted-always-pod-is-restarting
  mistake: An evicted pod with the policy Always is taken to be restarting, and is never replaced.
  invariant: failure-is-reported
  scenario: evicted-always-pod-is-replaced
  edits:
    - file: reading.go
      old: "if podstatus.Ended(r.Pod) {"
      new: "if podstatus.Ended(r.Pod) && (r.Spec.RestartPolicy != corev1.RestartPolicyAlways || r.DeletionTimestamp != nil) {"

- name: crash-loop-missed
  mistake: Crashes are seen only in the terminated state, so CrashLoopBackOff is missed.
  invariant: failure-is-reported
  scenario: slow-crash-loop
  edits:
    - {file: reading.go, old: "w != nil && w.Reason == podstatus.CrashLoopBackOff {", new: "false {"}
    - {file: terminations.go, old: "{c.LastTerminationState.Terminated, c.State.Terminated}", new: "{c.State.Terminated}"}

- name: termination-not-saved
  mistake: A termination is recorded on a copy of the member, and never saved.
  invariant: failure-is-reported
  scenario: one-restart-is-only-counted
  edits:
    - {file: terminations.go, old: "d.record(m, exit)", new: "d.record(m.DeepCopy(), exit)"}

- name: ready-survives-rotation
  mistake: Ready stays True when the pod vanishes during a rotation.
  invariant: ready-has-a-pod
  scenario: pod-vanishes-during-a-rotation
  edits:
    - {file: inspect.go, old: "d.markService(m, false, false)", new: "if m.Phase != Rotating {\nd.markService(m, false, false)\n}"}

- name: stale-cache-is-a-termination
  mistake: A pod that is missing from a stale cache is charged as a termination.
  invariant: failure-has-a-cause
  scenario: stale-cache-is-no-termination
  edits:
    - {file: observe.go, old: 'return m.Phase != Failed || m.PodUID != ""', new: "return m.Phase == Pending"}

- name: no-force-deletion-if-alive
  mistake: Force deletion is skipped for a pod that looks alive on a dead node.
  invariant: terminating-ends
  scenario: force-deletion-on-a-dead-node
  edits:
    - {file: podwrites.go, old: "case grace > 0 && overdue:", new: "case grace > 0 && overdue && dead:"}

- name: scheduling-failure-stays
  mistake: PodSchedulingFailure is never removed.
  invariant: scheduling-is-reported
  scenario: scheduling-failure-comes-and-goes
  edits:
    - {file: derive.go, old: "if allScheduled && ", new: "if false && allScheduled && "}

- name: condition-updates-short-circuit
  mistake: Condition updates are joined with ||, so only the first is applied.
  invariant: conditions-agree
  scenario: members-become-ready
  edits:
    - {file: inspect.go, old: "d.mark(m, Ready, ready)\n\td.mark(m, Serving, serving)", new: '_ = m.Conditions.set(Ready, ready, "", "", d.now) || m.Conditions.set(Serving, serving, "", "", d.now)'}
