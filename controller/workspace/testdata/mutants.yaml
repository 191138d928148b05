# Mistakes that controllers of this kind have made. See docs/mutants.md.
- name: ungated-pod
  mistake: The pod is created ungated and recorded afterwards.
  invariant: one-pod-once
  scenario: unrecorded-pod-never-runs
  edits:
    - {file: pod.go, old: "[]corev1.PodSchedulingGate{{Name: Gate}}", new: "nil"}

- name: acts-before-status
  mistake: It acts before writing status, so a lost write turns a crash into a clean stop.
  invariant: status-before-deletion
  scenario: failed-status-writes
  edits:
    - file: reconciler.go
      old: "	if err := r.writeStatus(ctx, p); err != nil {"
      new: |-
        for _, a := range p.actions {
          if a.verb == deletePod {
            _ = r.act(ctx, p.next, a)
          }
        }
        if err := r.writeStatus(ctx, p); err != nil {

- name: vanished-pod-ignored
  mistake: With no pod, only Stopping advances.
  invariant: ended-pod-stops
  scenario: pod-vanishes
  edits:
    - file: status.go
      old: "	case w.Status.Phase == Stopping, d.podVanished(), pod"
      new: |-
        case w.Status.Phase != Stopping && d.podVanished():
          return w.Status.Phase
        case w.Status.Phase == Stopping, pod
    - {file: plan.go, old: "case len(d.leftovers) > 0:", new: "case len(d.leftovers) > 0 || d.podVanished():"}
    - {file: failure.go, old: "case d.podVanished() &&", new: "case false &&"}

- name: ignores-137
  mistake: Exit code 137 without a message is always ignored.
  invariant: failure-is-reported
  scenario: killed-with-137
  edits:
    - {file: failure.go, old: "case mayComeBack(end) &&", new: "case end.ExitCode == exitKilled, mayComeBack(end) &&"}

- name: ignores-255
  mistake: Exit code 255 without a message is always ignored.
  invariant: failure-is-reported
  scenario: node-reboot
  edits:
    - {file: failure.go, old: "case mayComeBack(end) &&", new: "case end.ExitCode == exitUnknown, mayComeBack(end) &&"}

- name: waits-for-deleted-node
  mistake: It waits for a backup from a deleted node.
  invariant: no-waiting-for-a-lost-node
  scenario: node-is-deleted
  edits:
    - {file: status.go, old: "	if d.next.BackupOwed() {", new: "	if false {"}

- name: keeps-finished-pod
  mistake: A finished headless pod is never deleted.
  invariant: stopped-is-cleaned-up
  scenario: prebuild-finishes
  edits:
    - file: plan.go
      old: "	case d.next.Status.Phase == Stopped:"
      new: |-
        case d.next.Headless() && d.pod != nil && d.pod.Status.Phase == corev1.PodSucceeded && d.pod.DeletionTimestamp == nil && !d.next.toEnd():
        case d.next.Status.Phase == Stopped:

- name: running-before-content
  mistake: It is Running as soon as the container is ready.
  invariant: running-has-content
  scenario: waits-for-content
  edits:
    - {file: status.go, old: ".Ready && d.next.Is(ContentReady)", new: ".Ready"}

- name: skips-stopping
  mistake: It goes to Stopped without Stopping.
  invariant: legal-transitions
  scenario: stopped-before-its-pod
  edits:
    - file: status.go
      old: "case w.Status.Phase == Stopping && !w.BackupOwed():"
      new: "case (w.Status.Phase == Stopping || w.toEnd() && (pod == nil || pod.DeletionTimestamp != nil)) && !w.BackupOwed():"

- name: falls-back-to-initializing
  mistake: It falls back to Initializing when readiness is lost.
  invariant: legal-transitions
  scenario: lost-readiness-changes-nothing
  edits:
    - file: status.go
      old: "	if slices.Index(order, a) > slices.Index(order, b) {"
      new: "	if b != Initializing && slices.Index(order, a) > slices.Index(order, b) {"

- name: sleeps-through-maintenance
  mistake: Nothing wakes it when maintenance ends.
  invariant: ended-pod-stops
  scenario: maintenance-holds-a-finished-prebuild
  edits:
    - {file: status.go, old: "!d.alarm.Due(d.maintenanceEnd, d.now)", new: "d.now.Before(d.maintenanceEnd)"}

- name: overwrites-first-failure
  mistake: A later failure overwrites the first.
  invariant: first-failure-stays
  scenario: first-failure-stays
  edits:
    - {file: status.go, old: "	if d.next.Is(condition) {", new: "	if d.next.Is(condition) && condition != Failed {"}

- name: pod-for-stopped-workspace
  mistake: It creates a pod for a workspace that was already stopped.
  invariant: no-pod-after-stopping
  scenario: stopped-before-its-pod
  edits:
    - file: plan.go
      old: "	case d.next.toEnd() || d.next.stopping():"
      new: "	case (d.next.toEnd() || d.next.stopping()) && (d.pod != nil || d.podVanished()):"

- name: careless-log-reader
  mistake: The log reader skips a last line that has no newline, and mixes fields of two records.
  invariant: failure-has-a-cause
  scenario: crash-with-a-json-log
  edits:
    - {file: failure.go, old: 'failure("ContainerFailed", "%s", lastLogRecord(message))', new: 'failure("ContainerFailed", "%s", readLog(end.Message))'}
    - file: failure.go
      old: "// describe joins"
      new: |-
        func readLog(text string) string {
          var record struct{ Message, Error string }
          for line := range strings.Lines(text) {
            if strings.HasSuffix(line, "\n") {
              _ = json.Unmarshal([]byte(line), &record)
            }
          }
          if record.Message == "" {
            return strings.TrimSpace(text)
          }
          return describe(record.Message, record.Error)
        }

        // describe joins
