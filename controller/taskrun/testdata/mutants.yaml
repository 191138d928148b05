# Mistakes that controllers of this kind have made. See docs/mutants.md.
- name: oom-with-exit-0-succeeds
  mistake: OOMKilled with exit 0 counts as success.
  invariant: success-means-clean-steps
  scenario: oom-killed-child-with-exit-0
  edits:
    - {file: verdict.go, old: "end.ExitCode != 0 || end.Reason == podstatus.OOMKilled", new: "end.ExitCode != 0"}

- name: waits-for-every-step
  mistake: Completion needs every step to end, so a killed step hangs the run.
  invariant: failure-is-reported
  scenario: step-is-oom-killed
  edits:
    - file: verdict.go
      old: "|| slices.ContainsFunc(steps, d.died) {"
      new: "|| !slices.ContainsFunc(steps, func(step string) bool { return d.end(step) == nil }) {"

- name: ended-sidecar-is-not-ready
  mistake: A sidecar that ended is never counted as ready.
  invariant: steps-start
  scenario: sidecar-ends-before-it-is-ready
  edits:
    - {file: pod.go, old: "!status.Ready && podstatus.Termination(status) == nil", new: "!status.Ready"}

- name: image-errors-stay-pending
  mistake: Image errors stay Pending.
  invariant: failure-is-reported
  scenario: image-pull-back-off
  edits:
    - file: verdict.go
      old: "	if !stuck {\n		return verdict{}, false"
      new: "	if !stuck || c.State.Waiting.Reason != podstatus.CreateContainerConfigError {\n		return verdict{}, false"

- name: blames-in-status-order
  mistake: It blames the first non-zero container in status order.
  invariant: failure-has-a-cause
  scenario: blames-in-spec-order
  edits:
    - file: verdict.go
      old: "	for _, step := range stepNames(d.pod) {"
      new: "	for _, c := range d.pod.Status.ContainerStatuses {\n		step := c.Name"

- name: judges-again
  mistake: A finished run is judged again, and the verdict flips.
  invariant: terminal-is-final
  scenario: verdict-outlives-the-pod
  edits:
    - {file: status.go, old: "	if seen.run.Done() {", new: "	if seen.run.Verdict().Status == metav1.ConditionFalse {"}

- name: random-pod-names
  mistake: Pods have random names, so a lost response or a stale cache gives two.
  invariant: one-pod
  scenario: lost-response-and-a-stale-cache
  edits:
    - {file: pod.go, old: "Name:            podName(t),", new: 'GenerateName: podName(t) + "-",'}
    - {file: pod.go, old: 'kube.ShortName(t.Name + "-pod")', new: 'cmp.Or(t.Status.PodName, kube.ShortName(t.Name+"-pod"))'}

- name: already-exists-fails
  mistake: It creates the pod on the cache's word, and AlreadyExists fails the run.
  invariant: failure-has-a-cause
  scenario: lost-response-and-a-stale-cache
  edits:
    - file: reconciler.go
      old: "	pod, err := kube.Find[corev1.Pod](ctx, from,"
      new: |-
        if run.Status.PodUID == "" {
          from = r.client
        }
        pod, err := kube.Find[corev1.Pod](ctx, from,
    - file: reconciler.go
      old: 'new(ongoing(ReasonPending, fmt.Sprintf("waiting for another pod named %q to go", pod.Name)))'
      new: 'new(failure(ReasonPodCreationFailed, "%v", err))'

- name: conflict-fails-finished-run
  mistake: A conflict while stopping sidecars fails a finished run.
  invariant: terminal-is-final
  scenario: conflicts-while-stopping-the-sidecar
  edits:
    - file: reconciler.go
      old: "	if client.IgnoreNotFound(err) != nil {"
      new: |-
        if apierrors.IsConflict(err) {
          d.conclude(failure(ReasonFailed, "cannot stop the sidecars: %v", err))
          return r.client.Status().Update(ctx, d.next)
        }
        if client.IgnoreNotFound(err) != nil {
