package e2e_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/kind"
	"github.com/podsim/podsim/scenarios"
)

const (
	catalog = "../../scenarios/catalog/"
	smoke   = "smoke"
	// sideBySide is as many scenarios as two cores bear.
	sideBySide = 8
)

var (
	clusterName = "podsim-e2e-" + rand.String(5)
	// workers are the Docker containers of the nodes.
	workers = map[string]string{"node-1": clusterName + "-worker", "node-2": clusterName + "-worker2"}
	backend *kind.Backend
)

func TestEndToEnd(t *testing.T) {
	if os.Getenv("PODSIM_E2E") == "" {
		t.Skip("these suites create a kind cluster: run make e2e")
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "kind")
}

var _ = BeforeSuite(func(ctx context.Context) {
	backend = kind.New(kind.Options{Name: clusterName, FakeNodes: true, RealImages: []string{ownImage}, Log: GinkgoWriter})
	DeferCleanup(backend.Close)
	Expect(backend.Config(ctx)).NotTo(BeNil())
})

func targets() map[string]*scenarios.Target {
	all := map[string]*scenarios.Target{}
	for _, target := range []*scenarios.Target{
		workspacetest.Target(), devworkspacetest.Target(), taskruntest.Target(), membersettest.Target(),
	} {
		all[target.Name] = target
	}
	return all
}

// A batch is scenarios that run side by side, though Ginkgo takes their specs one at a time.
type batch struct {
	loader  scenarios.Loader
	entries []*entry
}

type entry struct {
	scenario *scenarios.Scenario
	labels   Labels
	result   chan *scenarios.Result
}

// newBatch belongs in an Ordered container, after any set-up that its scenarios need.
func newBatch(targets map[string]*scenarios.Target) *batch {
	b := &batch{loader: scenarios.Loader{Targets: targets}}
	BeforeAll(func() {
		ctx, cancel := context.WithCancel(context.Background())
		var running errgroup.Group
		running.SetLimit(sideBySide)
		started := make(chan struct{})
		go func() {
			defer close(started)
			for _, e := range b.selected() {
				running.Go(func() error {
					e.result <- scenarios.Run(ctx, e.scenario, scenarios.RunOptions{Backend: backend})
					return nil
				})
			}
		}()
		DeferCleanup(func() error {
			cancel()
			<-started
			return running.Wait()
		})
	})
	return b
}

func (b *batch) selected() (selected []*entry) {
	for _, e := range b.entries {
		if e.labels.MatchesLabelFilter(GinkgoLabelFilter()) {
			selected = append(selected, e)
		}
	}
	return selected
}

// passes adds a spec for each scenario in a file. A skip is a failure here.
func (b *batch) passes(file string, labels ...string) {
	loaded, err := b.loader.Load(file)
	Expect(err).NotTo(HaveOccurred())
	for _, s := range loaded {
		bePatient(s)
		e := &entry{scenario: s, labels: labels, result: make(chan *scenarios.Result, 1)}
		b.entries = append(b.entries, e)
		It(strings.TrimSpace(s.TargetName+" "+s.Name), e.labels, func(ctx context.Context) {
			var result *scenarios.Result
			Eventually(ctx, e.result).Should(Receive(&result))
			Expect(result.Verdict).To(Equal(scenarios.Passed), "%s", result.Report(""))
		})
	}
}

// bePatient lets a busy machine take its time, where a scenario states no limit of its own.
func bePatient(s *scenarios.Scenario) {
	for _, step := range s.Steps {
		if step.Expect != nil && step.Expect.Within == nil {
			step.Expect.Within = new(4 * time.Minute)
		}
	}
}
