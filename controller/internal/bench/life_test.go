package bench_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

var workspaceTarget = workspacetest.Target()

// life takes a workspace from creation through an OOM kill to Stopped.
func life(name string) []scenarios.Step {
	subject := &scenarios.Selector{Kind: "Workspace", Name: name}
	return []scenarios.Step{
		{Create: &scenarios.Fields{"metadata": map[string]any{"name": name}}},
		{Expect: &scenarios.Expect{Predicate: scenarios.Predicate{Object: subject, Phase: "Running"}}},
		{OOMKill: &scenarios.Container{Pod: &scenarios.Selector{Name: "ws-" + name}}},
		{Expect: &scenarios.Expect{Predicate: scenarios.Predicate{Object: subject, Phase: "Stopped"}}},
	}
}

// inMemory is a whole run: a new cluster and manager, the steps, every invariant, the clean-up and the shutdown.
func inMemory(b *testing.B, steps ...scenarios.Step) *trace.Trace {
	life := &scenarios.Scenario{Target: workspaceTarget, Steps: steps, Settle: new(time.Second)}
	result := scenarios.Run(b.Context(), life, scenarios.RunOptions{})
	if result.Verdict != scenarios.Passed {
		b.Fatal(result.Report(""))
	}
	return result.Trace
}

// sideBySide times two ways in turn, so that a change in the machine's load falls on both.
func sideBySide(b *testing.B, ours, theirs func()) (oursEach, theirsEach float64) {
	ours()
	theirs()
	var oursTook, theirsTook time.Duration
	for b.Loop() {
		oursTook += timed(ours)
		theirsTook += timed(theirs)
	}
	b.ReportMetric(0, "ns/op")
	return milliseconds(oursTook) / float64(b.N), milliseconds(theirsTook) / float64(b.N)
}

func timed(f func()) time.Duration {
	began := time.Now()
	f()
	return time.Since(began)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func BenchmarkAgainstEnvtest(b *testing.B) {
	backend := sim.Envtest(sim.EnvtestOptions{})
	defer backend.Close()
	const lives = 20
	var onEnvtest time.Duration
	options := scenarios.RunOptions{Backend: backend, FastKubelet: true}
	scenario := &scenarios.Scenario{Target: workspaceTarget}
	result := runner.RunInteractive(b.Context(), scenario, options, func(ctx context.Context, s *runner.Session) error {
		var began time.Time
		for i := range lives + 1 {
			if i == 1 { // the first has warmed the server
				began = time.Now()
			}
			for _, step := range life(fmt.Sprint("w", i)) {
				if err := s.Play(ctx, step); err != nil {
					return err
				}
			}
		}
		onEnvtest = time.Since(began) / lives
		return nil
	})
	if result.Verdict != scenarios.Passed {
		b.Fatal(result.Report(""))
	}
	memory, _ := sideBySide(b, func() { inMemory(b, life("a")...) }, func() {})
	b.ReportMetric(memory, "memory-ms")
	b.ReportMetric(milliseconds(onEnvtest), "envtest-ms")
	b.ReportMetric(milliseconds(onEnvtest)/memory, "times-faster")
}

func BenchmarkAgainstTheFakeClient(b *testing.B) {
	script := othersWrites(inMemory(b, life("a")...))
	memory, fake := sideBySide(b, func() { inMemory(b, life("a")...) }, func() { onFakeClient(b, script) })
	b.ReportMetric(memory, "memory-ms")
	b.ReportMetric(fake, "fake-ms")
	b.ReportMetric(fake/memory, "times-faster")
}

func BenchmarkAgainstTheFloor(b *testing.B) {
	var writes []*trace.Object
	for _, entry := range inMemory(b, life("a")...).Entries {
		if entry.Object != nil {
			writes = append(writes, entry.Object)
		}
	}
	memory, floor := sideBySide(b, func() { inMemory(b, life("a")...) }, func() { onTheFloor(b, writes, 0) })
	b.ReportMetric(float64(len(writes)), "writes")
	b.ReportMetric(memory, "memory-ms")
	b.ReportMetric(floor, "floor-ms")
	b.ReportMetric(memory/floor, "times-the-floor")
}

// Thirty hours, less a run without them, give a figure that stands out from the noise.
func BenchmarkAnHourAtRest(b *testing.B) {
	const hours = 30
	running := life("a")[:2]
	resting := slices.Concat(running, []scenarios.Step{{Wait: new(hours * time.Hour)}})
	var memoryRest, floorRest time.Duration
	sideBySide(b,
		func() {
			memoryRest += timed(func() { inMemory(b, resting...) }) - timed(func() { inMemory(b, running...) })
		},
		func() {
			floorRest += timed(func() { onTheFloor(b, nil, hours*time.Hour) }) - timed(func() { onTheFloor(b, nil, 0) })
		})
	b.ReportMetric(milliseconds(memoryRest)/float64(hours*(b.N+1)), "memory-ms")
	b.ReportMetric(milliseconds(floorRest)/float64(hours*(b.N+1)), "floor-ms")
	b.ReportMetric(float64(memoryRest)/float64(floorRest), "times-the-floor")
}
