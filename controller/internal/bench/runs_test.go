package bench_test

import (
	"flag"
	"runtime"
	"testing"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/catalog"
	"github.com/podsim/podsim/scenarios/explore"
)

func targets() []*scenarios.Target {
	return []*scenarios.Target{workspacetest.Target(), taskruntest.Target(), devworkspacetest.Target(), membersettest.Target()}
}

func BenchmarkGeneratedRun(b *testing.B) {
	for _, target := range targets() {
		b.Run(target.Name, func(b *testing.B) {
			explorer, seed, entries := explore.New(target, explore.Options{}), uint64(0), 0
			for b.Loop() {
				seed++
				result, err := explorer.Run(b.Context(), seed)
				if err != nil {
					b.Fatal(err)
				}
				entries += len(result.Trace.Entries)
			}
			b.ReportMetric(float64(entries)/float64(seed), "entries/op")
		})
	}
}

func BenchmarkCatalog(b *testing.B) {
	for _, target := range targets() {
		all, err := scenarios.Loader{FS: catalog.FS, Default: target}.Load(target.Name)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(target.Name, func(b *testing.B) {
			for b.Loop() {
				for _, s := range all {
					if result := scenarios.Run(b.Context(), s, scenarios.RunOptions{}); result.Verdict != scenarios.Passed {
						b.Fatal(result.Report(""))
					}
				}
			}
		})
	}
}

var heapRuns = flag.Uint64("heap-runs", 100_000, "how many generated runs BenchmarkHeap makes")

// Every run must also hold, so this is the workspace controller's long exploration too.
func BenchmarkHeap(b *testing.B) {
	const early = 1000
	liveHeap := func() float64 {
		runtime.GC()
		runtime.GC() // pools last through one
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	explorer := explore.New(workspaceTarget, explore.Options{TargetName: "workspace"})
	for b.Loop() {
		var first float64
		for seed := uint64(1); seed <= *heapRuns; seed++ {
			result, err := explorer.Run(b.Context(), seed)
			if check(b, err); result.Verdict != scenarios.Passed {
				b.Errorf("seed %d: %s", seed, result.Report(""))
			}
			if seed == early {
				first = liveHeap()
			}
			if seed%(10*early) == 0 {
				b.Logf("%d runs: %.1f MiB, from %.1f", seed, liveHeap(), first)
			}
		}
		last := liveHeap()
		b.ReportMetric(first, "first-MiB")
		b.ReportMetric(last, "last-MiB")
		b.ReportMetric(last/first, "times-the-heap")
	}
}
