package standin_test

import (
	"context"
	"flag"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

var (
	servers = flag.Int("servers", 3, "how many API servers there may be at a time")
	slow    = flag.Bool("slow", false, "also play the scenarios in testdata/common/slow on a real API server")
)

func TestStandIns(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Stand-ins")
}

func load(folders ...string) []*scenarios.Scenario {
	loaded, err := scenarios.Load(folders...)
	Expect(err).NotTo(HaveOccurred())
	return loaded
}

func expectToPass(result *scenarios.Result) {
	GinkgoHelper()
	Expect(result.Verdict).To(Equal(scenarios.Passed), func() string { return result.Report("") })
}

var _ = Describe("on the memory backend", func() {
	for _, s := range load("testdata") {
		It(s.Name, func(ctx context.Context) {
			for seed := range uint64(5) {
				expectToPass(scenarios.Run(ctx, s, scenarios.RunOptions{Seed: &seed}))
			}
		})
	}
})

// What passes with the real controllers is true of Kubernetes. A bare kube-controller-manager provisions no volumes.
var _ = Describe("on a real API server", Label("envtest"), func() {
	describeOnEnvtest("with the stand-ins", "testdata", sim.EnvtestOptions{Servers: *servers})
	describeOnEnvtest("with the real controllers", "testdata/common", sim.EnvtestOptions{Servers: *servers, RealControlPlane: true})
})

func describeOnEnvtest(name, folder string, options sim.EnvtestOptions) {
	Describe(name, Ordered, ContinueOnFailure, func() {
		all := load(folder)
		all = slices.DeleteFunc(all, func(s *scenarios.Scenario) bool { return s.Kubernetes != "" }) // A real server has one release.
		if !*slow {
			for _, left := range load("testdata/common/slow") {
				all = slices.DeleteFunc(all, func(s *scenarios.Scenario) bool { return s.Name == left.Name })
			}
		}
		results := make([]*scenarios.Result, len(all))
		var backend sim.Backend
		play := func(ctx context.Context, i int) {
			results[i] = scenarios.Run(ctx, all[i], scenarios.RunOptions{Backend: backend})
		}

		// They mostly wait, so they all start at once.
		BeforeAll(func(ctx context.Context) {
			_, err := controlplane.Find(ctx)
			Expect(err).NotTo(HaveOccurred())
			if _, err := controlplane.Find(ctx, controlplane.ControllerManager, controlplane.Scheduler); err != nil &&
				options.RealControlPlane {
				Skip(err.Error()) // setup-envtest has neither.
			}
			backend = sim.Envtest(options)
			DeferCleanup(backend.Close)
			var runs sync.WaitGroup
			for i := range all {
				runs.Go(func() { play(ctx, i) })
			}
			runs.Wait()
		})

		for i, s := range all {
			// A busy machine can hold a run up for longer than its time-outs allow, so one that fails is played again, alone.
			It(s.Name, FlakeAttempts(3), func(ctx context.Context) {
				if CurrentSpecReport().NumAttempts > 1 {
					play(ctx, i)
				}
				GinkgoWriter.Printf("%s on envtest\n", results[i].Simulated.Round(time.Second))
				expectToPass(results[i])
			})
		}
	})
}
