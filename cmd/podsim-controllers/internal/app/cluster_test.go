package app

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

func TestInACluster(t *testing.T) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Skip("needs kube-apiserver and etcd: set KUBEBUILDER_ASSETS")
	}
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	RunSpecs(t, "podsim-controllers")
}

// A replica is one running copy of the program.
type replica struct {
	health, metrics string
	stop            context.CancelFunc
	status          chan int
}

func startReplica(kubeconfig string) *replica {
	ctx, stop := context.WithCancel(context.Background())
	r := &replica{health: freeAddress(), metrics: freeAddress(), stop: stop, status: make(chan int, 1)}
	go func() {
		defer close(r.status)
		r.status <- Run(ctx, []string{
			"--kubeconfig", kubeconfig, "--leader-elect", "--leader-election-namespace=podsim-system",
			"--health-probe-bind-address", r.health, "--metrics-bind-address", r.metrics, "--memberset.defaultImage=from-a-flag",
		}, GinkgoWriter, GinkgoWriter)
	}()
	DeferCleanup(func() {
		stop()
		Eventually(r.status).Should(BeClosed())
	})
	return r
}

func freeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	return listener.Addr().String()
}

func page(address, path string) (string, error) {
	response, err := http.Get("http://" + address + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func subject(kind string, spec map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "podsim.test/v1", "kind": kind, "spec": spec,
		"metadata": map[string]any{"namespace": "default", "name": "a"},
	}}
}

var _ = Describe("two replicas under the RBAC of their manifests", Ordered, func() {
	const name = "podsim-devworkspace-memberset-taskrun-workspace"
	var admin client.Client
	var first, second *replica

	leader := func(ctx context.Context) (string, error) {
		var lease coordinationv1.Lease
		if err := admin.Get(ctx, client.ObjectKey{Namespace: "podsim-system", Name: name}, &lease); err != nil {
			return "", err
		}
		return *lease.Spec.HolderIdentity, nil
	}
	expectStatus := func(ctx context.Context, o *unstructured.Unstructured) {
		GinkgoHelper()
		Eventually(admin.Create).WithArguments(ctx, o).Should(Succeed())
		Eventually(func() (map[string]any, error) {
			err := admin.Get(ctx, client.ObjectKeyFromObject(o), o)
			return o.Object, err
		}).Should(HaveKey("status"), o.GetKind())
	}

	BeforeAll(func(ctx context.Context) {
		env := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute}
		config, err := env.Start()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(env.Stop)
		admin, err = client.New(config, client.Options{})
		Expect(err).NotTo(HaveOccurred())
		objects, err := manifests(ctx, "--image=podsim.test/controllers:1")
		Expect(err).NotTo(HaveOccurred())
		for _, o := range objects {
			Expect(admin.Create(ctx, o, client.FieldValidation("Strict"))).To(Succeed())
		}
		workspaces := &unstructured.UnstructuredList{Object: subject("WorkspaceList", nil).Object}
		Eventually(admin.List).WithArguments(ctx, workspaces).Should(Succeed())

		user, err := env.AddUser(envtest.User{Name: fmt.Sprintf("system:serviceaccount:podsim-system:%s", name)}, nil)
		Expect(err).NotTo(HaveOccurred())
		credentials, err := user.KubeConfig()
		Expect(err).NotTo(HaveOccurred())
		kubeconfig := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
		Expect(os.WriteFile(kubeconfig, credentials, 0o600)).To(Succeed())
		first = startReplica(kubeconfig)
		Eventually(leader).WithArguments(ctx).ShouldNot(BeEmpty())
		second = startReplica(kubeconfig)
	})

	It("answers probes on the leader and on the standby", func() {
		for _, r := range []*replica{first, second} {
			Eventually(page).WithArguments(r.health, "/healthz").Should(Equal("ok"))
			Eventually(page).WithArguments(r.health, "/readyz").Should(Equal("ok"))
		}
	})

	It("reconciles, with the settings that flags give, and serves metrics", func(ctx context.Context) {
		expectStatus(ctx, subject("Workspace", map[string]any{}))
		expectStatus(ctx, subject("TaskRun", map[string]any{"steps": []any{map[string]any{"name": "build", "image": "x"}}}))
		expectStatus(ctx, subject("MemberSet", map[string]any{"groups": []any{map[string]any{"name": "db", "count": int64(1)}}}))
		var pod corev1.Pod
		Eventually(admin.Get).WithArguments(ctx, client.ObjectKey{Namespace: "default", Name: "a-db-1"}, &pod).Should(Succeed())
		Expect(pod.Spec.Containers[0].Image).To(Equal("from-a-flag"))
		Eventually(page).WithArguments(first.metrics, "/metrics").Should(MatchRegexp(`(?m)^memberset_pods_inspected_total [1-9]`))
	})

	It("hands over when the leader stops", func(ctx context.Context) {
		was, err := leader(ctx)
		Expect(err).NotTo(HaveOccurred())
		first.stop()
		Eventually(first.status).Should(Receive(BeZero()))
		Eventually(leader).WithArguments(ctx).ShouldNot(BeElementOf("", was))
		expectStatus(ctx, subject("DevWorkspace", map[string]any{"started": false}))
	})
})
