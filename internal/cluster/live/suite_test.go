package live_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/internal/cluster/live"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim"
)

func TestLiveCluster(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "A live cluster")
}

var (
	liveConfig *rest.Config
	admin      client.Client
	// ownServer is for specs in which the API server must call a process: only the backend admits that.
	ownServer = sim.Envtest(sim.EnvtestOptions{})
)

var _ = BeforeSuite(func(ctx context.Context) {
	plane, err := controlplane.Start(ctx, controlplane.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
	DeferCleanup(ownServer.Close)
	liveConfig = plane.Config
	admin, err = client.New(liveConfig, client.Options{})
	Expect(err).NotTo(HaveOccurred())
})

// attached is a backend on the suite's API server.
type attached struct{}

func (attached) Capabilities() sim.Capabilities { return sim.Capabilities{Processes: true} }

func (attached) Name() string { return "envtest" }
func (attached) Close() error { return nil }

func (attached) Run(ctx context.Context, spec *sim.Spec, drive func(context.Context, *sim.Cluster) error) error {
	return live.Attach(ctx, liveConfig, live.Options{}, spec, drive)
}

func playLive(ctx context.Context, target *scenarios.Target, text string) *scenarios.Result {
	return playOn(ctx, attached{}, target, text)
}

func playOn(ctx context.Context, backend sim.Backend, target *scenarios.Target, text string) *scenarios.Result {
	s := podsimtest.Suite{Target: target}.Parse(GinkgoT(), text)
	return scenarios.Run(ctx, s, scenarios.RunOptions{Backend: backend})
}

func expectVerdict(result *scenarios.Result, want scenarios.Verdict) {
	GinkgoHelper()
	Expect(result.Verdict).To(Equal(want), func() string { return result.Report("") })
}

func oneContainer(node string) corev1.PodSpec {
	return corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "app", Image: "app"}}}
}
