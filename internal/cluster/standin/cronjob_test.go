package standin_test

import (
	"context"
	"fmt"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/podsim/podsim/scenarios"
)

var _ = Describe("a CronJob under virtual time", func() {
	const target = `
apiVersion: podsim/v1
kind: Target
name: backups
phase: "has(object.status) && has(object.status.active) ? 'Busy' : 'Idle'"
settled: [Idle]
settle: 20m
sample:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: backup}
  spec:
    schedule: "*/5 * * * *"
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}
`
	play := func(ctx context.Context, run, steps string) *scenarios.Result {
		scenario := fmt.Appendf(nil, "{apiVersion: podsim/v1, kind: Scenario, target: t.yaml, %s steps: [%s]}", run, steps)
		loaded, err := scenarios.Loader{FS: fstest.MapFS{"t.yaml": {Data: []byte(target)}, "s.yaml": {Data: scenario}}}.Load("s.yaml")
		Expect(err).NotTo(HaveOccurred())
		return scenarios.Run(ctx, loaded[0], scenarios.RunOptions{})
	}

	It("may finish the run that is under way when the time to settle is up", func(ctx context.Context) {
		expectToPass(play(ctx, "pods: [{containers: {app: {runs: [{after: 1m, exit: 0}]}}}],", "{create: {}}"))
	})

	It("does not settle with a run that never ends", func(ctx context.Context) {
		result := play(ctx, "", "{create: {}}")
		Expect(result.Verdict).To(Equal(scenarios.Failed))
		Expect(result.Failure.Violation.Invariant).To(Equal("converges"))
	})

	It("writes nothing until it is due", func(ctx context.Context) {
		idle := func(schedule, wait string) int {
			result := play(ctx, "pods: [{containers: {app: {runs: [{after: 1s, exit: 0}]}}}],", fmt.Sprintf(
				"{create: {}}, {wait: 6m}, {patch: {merge: {spec: {schedule: %q}}}}, {wait: %s}", schedule, wait))
			expectToPass(result)
			return len(result.Trace.Entries)
		}
		Expect(idle("0 0 1 2 *", "720h")).To(Equal(idle("0 0 1 2 *", "1s")))
		Expect(idle("0 0 30 2 *", "720h")).To(Equal(idle("0 0 1 2 *", "1s")))
	})
})
