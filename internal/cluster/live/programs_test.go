package live_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// TestCopierProcess is no test: it is the operator that the specs below start as a process. Its webhook greets
// each ConfigMap, and its controller gives each a Secret, or does what its "order" says.
func TestCopierProcess(t *testing.T) {
	port, err := strconv.Atoi(os.Getenv("WEBHOOK_PORT"))
	if err != nil {
		return
	}
	mgr, err := manager.New(config.GetConfigOrDie(), manager.Options{
		Metrics: metricsserver.Options{BindAddress: "0"}, WebhookServer: webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: port}),
	})
	if err != nil {
		t.Fatal(err)
	}
	mgr.GetWebhookServer().Register("/greet",
		&admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
			return admission.Patched("",
				jsonpatch.NewOperation("add", "/metadata/annotations", map[string]string{"greeting": os.Getenv("GREETING")}))
		})})
	c := mgr.GetClient()
	copyOne := func(ctx context.Context, source *corev1.ConfigMap) (reconcile.Result, error) {
		switch source.Data["order"] {
		case "copy":
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: source.Name}}
			return reconcile.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, secret))
		case "delete":
			fmt.Println("deleting:", c.Delete(ctx, source))
			os.Exit(3)
		}
		return reconcile.Result{}, nil
	}
	reconciler := reconcile.AsReconciler(c, objectFunc(copyOne))
	if err := builder.ControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconciler); err != nil {
		t.Fatal(err)
	}
	if err := mgr.Start(signals.SetupSignalHandler()); err != nil {
		t.Fatal(err)
	}
}

type objectFunc func(context.Context, *corev1.ConfigMap) (reconcile.Result, error)

func (f objectFunc) Reconcile(ctx context.Context, o *corev1.ConfigMap) (reconcile.Result, error) {
	return f(ctx, o)
}

func loadCopier() *scenarios.Target {
	GinkgoHelper()
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	copier, err := scenarios.LoadTarget("testdata/copier/target.yaml")
	Expect(err).NotTo(HaveOccurred())
	copier.Controller.Processes[0].Exec[0] = self
	return copier
}

var _ = Describe("A target with processes", func() {
	var copier *scenarios.Target
	BeforeEach(func() { copier = loadCopier() })

	It("serves its webhook, and takes API faults and a crash", func(ctx context.Context) {
		expectVerdict(playOn(ctx, ownServer, copier, `
			options: {greeting: hello}
			steps:
			  - api: {verb: create, resource: secrets, fault: error, times: 2}
			  - api: {verb: create, resource: secrets, fault: lostResponse}
			  - create: {}
			  - expect: {cel: "object.metadata.annotations.greeting == 'hello from ' + object.metadata.namespace"}
			  - expect: {object: Secret/a}
			  - watch: {resource: configmaps, hold: true}
			  - create: {metadata: {name: b}}
			  - expect: {object: Secret/b, absent: true, for: 1s}
			  - controller: {action: crash}
			  - expect: {object: Secret/b}`), scenarios.Passed)
	})

	It("runs under its ServiceAccount's RBAC, and is quoted when it dies", func(ctx context.Context) {
		result := playOn(ctx, ownServer, copier, `
			steps:
			  - create: {data: {order: delete}}
			  - expect: {absent: true}`)
		expectVerdict(result, scenarios.Failed)
		Expect(result.Failure.Summary).To(ContainSubstring("copier ended: exit status 3"))
		Expect(result.Report("")).To(ContainSubstring(`User "system:serviceaccount:system:copier" cannot delete`))
	})

	It("runs without its webhooks if they are stripped", func(ctx context.Context) {
		copier.Controller.Webhooks, copier.Controller.StripWebhooks = nil, true
		expectVerdict(playLive(ctx, copier, `
			steps:
			  - create: {}
			  - expect: {object: Secret/a}
			  - never: {cel: "has(object.metadata.annotations)"}`), scenarios.Passed)
	})

	DescribeTable("says why it cannot start", func(ctx context.Context, spoil func(*sim.Controller), want string) {
		spoil(&copier.Controller)
		result := playLive(ctx, copier, "steps: [create: {}]")
		expectVerdict(result, scenarios.Errored)
		Expect(result.Report("")).To(ContainSubstring(want))
	},
		Entry("no such program", func(c *sim.Controller) { c.Processes[0].Exec[0] = "./missing" }, "missing: no such file"),
		Entry("a bad flag", func(c *sim.Controller) { c.Processes[0].Exec[1] = "-nonsense" }, "copier ended: exit status 2"),
		Entry("a webhook without a port", func(c *sim.Controller) { c.Webhooks = nil }, `it calls the Service "copier"`),
	)
})
