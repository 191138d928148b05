- name: no-timer-in-failing
  mistake: No timer is armed in Failing, so a workspace that is kept for debugging stays for ever.
  invariant: converges
  scenario: debug-keeps-the-pod
  edits:
    - {file: pass.go, old: "p.found.alarm.Set(debugUntil(p.ws, p.cfg))", new: ""}

- name: time-out-reads-stored-status
  mistake: The time-out is judged on the stored status, so after an outage a healthy workspace is failed.
  invariant: failure-has-a-cause
  scenario: outage-does-not-fail-a-healthy-workspace
  edits:
    - file: status.go
      old: "if before.Phase == Starting && next.Phase == Starting {"
      new: "if before.Phase == Starting && todo == taskRun {"
    - {file: status.go, old: "startFailure(&next, found, cfg, now)", new: "startFailure(before, found, cfg, now)"}

- name: any-change-is-progress
  mistake: Any change of a condition restarts the clock, so flapping readiness never times out.
  invariant: starting-times-out
  scenario: flapping-readiness-times-out
  edits:
    - file: status.go
      old: "if s.IsTrue(kind) && !slices.Contains(s.Reached, kind) {"
      new: |-
        if changed := s.Condition(kind).LastTransitionTime; changed.After(s.LastProgressTime.Time) {
        s.LastProgressTime = changed
        }
        if s.IsTrue(kind) && !slices.Contains(s.Reached, kind) {

- name: errors-skip-the-time-out
  mistake: The time-out is skipped on a pass that ends in an error.
  invariant: starting-times-out
  scenario: errors-still-time-out
  edits:
    - {file: status.go, old: "if now.Before(next.progressDeadline(cfg)) {", new: "if found.err != nil || now.Before(next.progressDeadline(cfg)) {"}

- name: status-write-not-retried
  mistake: A status write that failed is not retried.
  invariant: converges
  scenario: failed-status-write-is-retried
  edits:
    - file: reconciler.go
      old: "p.ws, next); err != nil {\n\t\treturn reconcile.Result{}, client.IgnoreNotFound(err)"
      new: "p.ws, next); err != nil {\n\t\treturn reconcile.Result{}, nil"

- name: unknown-conditions-get-a-new-time
  mistake: Unknown conditions get a new time on each pass, so the status never stands still.
  invariant: honest-transition-times
  edits:
    - {file: conditions.go, old: "if next.Status == old.Status &&", new: "if next.Status != corev1.ConditionUnknown && next.Status == old.Status &&"}

- name: crash-loop-not-recognised
  mistake: CrashLoopBackOff is not recognised as unrecoverable.
  invariant: failure-is-reported
  scenario: crash-loop-fails-the-start
  edits:
    - {file: diagnose.go, old: "podstatus.CrashLoopBackOff, ", new: ""}

- name: event-without-count-ignored
  mistake: An Event with a count of 0, as the scheduler writes them, is never counted.
  invariant: failure-is-reported
  scenario: unschedulable
  edits:
    - {file: diagnose.go, old: "return max(e.Count, 1)", new: "return e.Count"}
