package e2e_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/podsim/podsim/kind/soak"
	"github.com/podsim/podsim/scenarios"
)

var _ = It("A short soak on real and fake nodes passes, and takes the fake ones away", func(ctx context.Context) {
	report, err := soak.Run(ctx, targets()["workspace"], soak.Options{
		Backend: backend, Seed: 1, Duration: 30 * time.Second, Pace: 500 * time.Millisecond, Nodes: 4, Objects: 16,
		Weights: map[string]int{"node": 0}, Progress: GinkgoWriter,
	})
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Result.Verdict).To(Equal(scenarios.Passed), "%s", report.Result.Report(""))
	Expect(report.Fired()).To(BeNumerically(">", 0))
	Expect(report.Left).To(BeEmpty())

	config, err := backend.Config(ctx)
	Expect(err).NotTo(HaveOccurred())
	core := kubernetes.NewForConfigOrDie(config).CoreV1()
	Expect(core.Nodes().List(ctx, metav1.ListOptions{})).To(HaveField("Items", HaveLen(3)))

	// kindnetd panics if it cannot add a route by way of each node.
	const panicked = 2
	system, err := core.Pods(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{})
	Expect(err).NotTo(HaveOccurred())
	for _, pod := range system.Items {
		for _, c := range pod.Status.ContainerStatuses {
			Expect(c.LastTerminationState.Terminated).To(Or(BeNil(), Not(HaveField("ExitCode", BeEquivalentTo(panicked)))), pod.Name)
		}
	}
})
