package catalog_test

import (
	"cmp"
	"context"
	"flag"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/catalog"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// fitsRealClock is the longest that a scenario may wait and still be run here.
	fitsRealClock = 2 * time.Minute
	// crowd is how many scenarios share one cluster at a time.
	crowd = 16
)

var (
	servers = flag.Int("servers", 4, "how many API servers there are: one for the crowd, and the rest for scenarios that need their own")
	only    = flag.String("scenarios", "", "run only the scenarios whose target/name matches this regular `expression`")

	envtest sim.Backend
)

func TestBackendsAgree(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The catalog on memory and envtest")
}

func load(path string) ([]*scenarios.Scenario, error) {
	loader := scenarios.Loader{FS: catalog.FS, Targets: map[string]*scenarios.Target{}}
	for _, target := range []*scenarios.Target{devworkspacetest.Target(), membersettest.Target(), taskruntest.Target(),
		workspacetest.Target()} {
		loader.Targets[target.Name] = target
	}
	return loader.Load(path)
}

var comparisons = sync.OnceValue(func() (all []*comparison) {
	loaded, err := load(".")
	Expect(err).NotTo(HaveOccurred())
	chosen := regexp.MustCompile(*only)
	for _, s := range loaded {
		if chosen.MatchString(s.Target.Name + "/" + s.Name) {
			all = append(all, &comparison{Scenario: s})
		}
	}
	return all
})

// needsTheCluster reports whether a scenario cannot share its nodes with the rest.
func needsTheCluster(s *scenarios.Scenario) bool {
	return s.Nodes > 1 || slices.ContainsFunc(s.Steps, func(step scenarios.Step) bool {
		return step.Node != nil || step.Patch != nil && step.Patch.Object != nil && step.Patch.Object.Kind == "Node"
	})
}

// A comparison is one scenario's results on the two backends.
type comparison struct {
	*scenarios.Scenario
	memory, envtest *scenarios.Result
}

func (c *comparison) runOnEnvtest(ctx context.Context, backend sim.Backend) {
	c.envtest = scenarios.Run(ctx, c.Scenario, scenarios.RunOptions{Backend: backend, RealTimeLimit: fitsRealClock})
	GinkgoWriter.Printf("%s/%s: %s after %s\n", c.Target.Name, c.Name, c.envtest.Verdict, c.envtest.Simulated.Round(time.Second))
}

// stepsTake is how long the steps took on the virtual clock, which is about what they will on the real one.
func (c *comparison) stepsTake() time.Duration {
	for _, entry := range c.memory.Trace.Entries {
		if entry.Type == trace.Settling {
			return entry.At
		}
	}
	return c.memory.Simulated
}

// runSideBySide plays them all on envtest, the longest first, since on a real clock they mostly wait.
func runSideBySide(ctx context.Context, backend sim.Backend, all []*comparison) {
	all = slices.SortedStableFunc(slices.Values(all), func(a, b *comparison) int { return cmp.Compare(b.stepsTake(), a.stepsTake()) })
	var lanes sync.WaitGroup
	for alone, width := range map[bool]int{false: crowd, true: max(1, *servers-1)} {
		queue := make(chan *comparison, len(all))
		for _, c := range all {
			if needsTheCluster(c.Scenario) == alone {
				queue <- c
			}
		}
		close(queue)
		for range width {
			lanes.Go(func() {
				for c := range queue {
					c.runOnEnvtest(ctx, backend)
				}
			})
		}
	}
	lanes.Wait()
}

var _ = Describe("a catalog scenario gives the same verdict on memory and on envtest", func() {
	for _, c := range comparisons() {
		// A busy machine can hold a run up for longer than a scenario's time-outs allow. So one that disagrees in
		// the crowd is played again, alone, and Ginkgo reports it as flaky. A real difference is there every time.
		It(c.Target.Name+"/"+c.Name, FlakeAttempts(3), func(ctx context.Context) {
			if CurrentSpecReport().NumAttempts > 1 {
				c.runOnEnvtest(ctx, envtest)
			}
			if c.envtest.Verdict == scenarios.Skipped && c.stepsTake() > fitsRealClock {
				Skip(c.envtest.Failure.Summary)
			}
			Expect(c.envtest.Verdict).To(Equal(c.memory.Verdict), func() string { return c.memory.Report("") + c.envtest.Report("") })
		})
	}
})

var _ = BeforeSuite(func(ctx context.Context) {
	for _, c := range comparisons() {
		Expect(c.Target.Controller.ServiceAccount).NotTo(BeEmpty(), "%s should run under its own RBAC", c.Target.Name)
		c.memory = scenarios.Run(ctx, c.Scenario, scenarios.RunOptions{})
	}
	envtest = sim.Envtest(sim.EnvtestOptions{Servers: *servers})
	DeferCleanup(envtest.Close)
	runSideBySide(ctx, envtest, comparisons())
})
