package live_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim"
)

var _ = Describe("A cluster that is not bare", func() {
	create := func(ctx context.Context, o client.Object) {
		GinkgoHelper()
		Expect(admin.Create(ctx, o)).To(Succeed())
		DeferCleanup(func(ctx context.Context) error { return admin.Delete(ctx, o, client.GracePeriodSeconds(0)) })
	}
	realNode := func() *corev1.Node {
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "real"},
			Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{MachineID: "abc"}}}
	}
	expectNoFakeNode := func(ctx context.Context) {
		GinkgoHelper()
		var nodes corev1.NodeList
		Expect(admin.List(ctx, &nodes, client.HasLabels{kubeletfake.FakeNodeKey})).To(Succeed())
		Expect(nodes.Items).To(BeEmpty())
	}

	It("gets no stand-ins and no run beside a real node", func(ctx context.Context) {
		create(ctx, realNode())
		Expect(sim.Serve(ctx, liveConfig, sim.ServeOptions{})).Error().To(MatchError(kubeletfake.ErrRealNode))
		idle := func(context.Context, *sim.Cluster) error { return nil }
		Expect(attached{}.Run(ctx, &sim.Spec{}, idle)).To(MatchError(kubeletfake.ErrRealNode))
		expectNoFakeNode(ctx)
	})

	It("gets no stand-ins beside a real scheduler", func(ctx context.Context) {
		create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: "kube-scheduler"}})
		Expect(sim.Serve(ctx, liveConfig, sim.ServeOptions{})).Error().To(MatchError(ContainSubstring("kube-scheduler holds a Lease")))
		expectNoFakeNode(ctx)
	})

	It("keeps the pods of a node that is not registered", func(ctx context.Context) {
		create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "db"}, Spec: oneContainer(runspec.NodeName(1))})
		Expect(sim.Serve(ctx, liveConfig, sim.ServeOptions{})).Error().To(MatchError(ContainSubstring("default/db is bound to node-1")))
		expectNoFakeNode(ctx)
	})

	It("stops being served when a real node joins", func(ctx context.Context) {
		kubelet, err := sim.Serve(ctx, liveConfig, sim.ServeOptions{Kubelet: kubeletfake.Options{Nodes: []string{"served"}}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func(ctx context.Context) error {
			return admin.Delete(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "served"}})
		})
		create(ctx, realNode())
		Eventually(kubelet.Done()).Should(BeClosed())
		Expect(kubelet.Err()).To(MatchError(kubeletfake.ErrRealNode))
	})
})
