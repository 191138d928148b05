package e2e_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/podsim/podsim/kind/internal/dockernode"
)

var _ = It("An exploration as an Indexed Job tries a killed shard again, and counts each run once", func(ctx context.Context) {
	const image, job, runs = "podsim.test/podsim:e2e", "explore", 60
	loadImage(ctx, image, "podsim")
	config, err := backend.Config(ctx)
	Expect(err).NotTo(HaveOccurred())
	client := kubernetes.NewForConfigOrDie(config)
	triesOf := func(shard int) ([]corev1.Pod, error) {
		selector := fmt.Sprintf("%s=%s,%s=%d", batchv1.JobNameLabel, job, batchv1.JobCompletionIndexAnnotation, shard)
		pods, err := client.CoreV1().Pods(metav1.NamespaceDefault).List(ctx, metav1.ListOptions{LabelSelector: selector})
		return pods.Items, err
	}
	endedWith := func(code int) OmegaMatcher {
		return HaveField("Status.ContainerStatuses", ConsistOf(HaveField("State.Terminated.ExitCode", BeEquivalentTo(code))))
	}

	// The CPU limit makes a shard last for seconds on any machine.
	manifest := run(ctx, nil, bin+"podsim", "job", "--name", job, "--image", image, "--target=workspace", "--shards=2",
		fmt.Sprint("--runs=", runs), "--cpu=300m", "--memory=1Gi")
	kubectl(ctx, manifest, "create", "--filename=-")
	DeferCleanup(func(ctx context.Context) { kubectl(ctx, nil, "delete", "job", job) })

	By("killing shard 1 while it runs")
	Eventually(ctx, func(g Gomega) {
		tries, err := triesOf(1)
		g.Expect(tries, err).To(ConsistOf(HaveField("Spec.NodeName", Not(BeEmpty()))))
		g.Expect(dockernode.New(workers[tries[0].Spec.NodeName]).Kill(ctx, &tries[0], "podsim")).To(Succeed())
	}).WithTimeout(3 * time.Minute).WithPolling(300 * time.Millisecond).Should(Succeed())

	kubectl(ctx, nil, "wait", "job", job, "--for=condition=Complete", "--timeout=5m")
	Expect(triesOf(0)).To(ConsistOf(endedWith(0)))
	Expect(triesOf(1)).To(ConsistOf(endedWith(137), endedWith(0)))

	By("merging the logs of all three pods")
	logs := kubectl(ctx, nil, "logs", "--selector=job-name="+job, "--tail=-1")
	merged := strings.Split(string(run(ctx, logs, bin+"podsim", "merge", "--out", GinkgoT().TempDir(), "-")), "\n")
	Expect(merged).To(ContainElement(MatchRegexp(`^%d runs in .*: 0 findings$`, runs)))
})
