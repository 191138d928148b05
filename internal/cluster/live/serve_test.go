package live_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim"
)

// This is an envtest suite as kubebuilder writes it, with the lines that docs/backends.md shows.
var _ = Describe("Serve, in an envtest suite", Ordered, func() {
	var (
		k8sClient client.Client
		kubelet   *kubeletfake.Kubelet
	)

	BeforeAll(func(setUp context.Context) {
		binaries, err := controlplane.Find(setUp)
		Expect(err).NotTo(HaveOccurred())
		testEnv := &envtest.Environment{
			BinaryAssetsDirectory: binaries, UseExistingCluster: new(false),
			ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: 3 * time.Minute,
		}
		cfg, err := testEnv.Start()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(testEnv.Stop)

		ctx, cancel := context.WithCancel(context.Background())
		DeferCleanup(cancel) // It runs before testEnv.Stop, which waits for watches to close.
		kubelet, err = sim.Serve(ctx, cfg, sim.ServeOptions{})
		Expect(err).NotTo(HaveOccurred())

		k8sClient, err = client.New(cfg, client.Options{})
		Expect(err).NotTo(HaveOccurred())
	})

	It("adds a node, workload controllers and a garbage collector", func(ctx context.Context) {
		labels := map[string]string{"app": "served"}
		deployment := &appsv1.Deployment{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "served"},
			Spec: appsv1.DeploymentSpec{
				Selector: &metav1.LabelSelector{MatchLabels: labels},
				Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: oneContainer("")},
			},
		}
		pods := func() ([]corev1.Pod, error) {
			var list corev1.PodList
			err := k8sClient.List(ctx, &list, client.MatchingLabels(labels))
			return list.Items, err
		}
		Expect(k8sClient.Create(ctx, deployment)).To(Succeed())
		Eventually(pods).Should(ConsistOf(HaveField("Status.Phase", corev1.PodRunning)))

		running, err := pods()
		Expect(err).NotTo(HaveOccurred())
		pod := &running[0]
		Eventually(func() error { return kubelet.Inject(ctx, pod, "app", kubeletfake.OOMKill{}) }).Should(Succeed())
		Eventually(pods).Should(ConsistOf(HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", int32(1))))))

		Expect(k8sClient.Delete(ctx, deployment)).To(Succeed())
		Eventually(pods).Should(BeEmpty())
	})

	It("refuses a stand-in that it does not have", func(ctx context.Context) {
		_, err := sim.Serve(ctx, liveConfig, sim.ServeOptions{Without: []string{"cron"}})
		Expect(err).To(MatchError(ContainSubstring(`no stand-in named "cron"`)))
	})
})
