package live_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing/fstest"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

const (
	markRule = `{apiGroups: [""], resources: [configmaps], verbs: [list, watch, patch]}`
	marked   = "settle: 0s\nsteps: [create: {}, expect: {match: {data: {marked: 'yes'}}, within: 5s}]"
)

// restricted is a target whose account has the rules in the scenario's namespace. More manifests may follow them.
func restricted(controller sim.Controller, rules string, more ...string) *scenarios.Target {
	controller.ServiceAccount = "default/operator"
	setup := append([]string{
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: operator}, rules: [" + rules + "]}",
		bound("Role", "operator"),
	}, more...)
	return &scenarios.Target{
		Name: "restricted", Controller: controller, Setup: []string{"setup.yaml"},
		FS:     fstest.MapFS{"setup.yaml": {Data: []byte(strings.Join(setup, "\n---\n"))}},
		Sample: scenarios.Fields{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a"}},
	}
}

func bound(kind, role string) string {
	return fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %s}, "+
		"roleRef: {kind: %s, name: %[1]s}, subjects: [{kind: ServiceAccount, name: operator}]}", role, kind)
}

type operator struct {
	client.Client
	config    *rest.Config
	namespace string
}

// marker marks each ConfigMap, once first has returned no error.
func marker(first func(context.Context, operator) error) sim.Controller {
	return sim.Controller{Manager: func(mgr ctrl.Manager, _ sim.Env) error {
		mark := func(ctx context.Context, o *corev1.ConfigMap) (ctrl.Result, error) {
			if err := first(ctx, operator{mgr.GetClient(), mgr.GetConfig(), o.Namespace}); err != nil {
				return ctrl.Result{}, err
			}
			patch := client.MergeFrom(o.DeepCopy())
			o.Data = map[string]string{"marked": "yes"}
			return ctrl.Result{}, mgr.GetClient().Patch(ctx, o, patch)
		}
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.AsReconciler(mgr.GetClient(), markFunc(mark)))
	}}
}

type markFunc func(context.Context, *corev1.ConfigMap) (ctrl.Result, error)

func (f markFunc) Reconcile(ctx context.Context, o *corev1.ConfigMap) (ctrl.Result, error) {
	return f(ctx, o)
}

func deleteJob(ctx context.Context, c operator) error {
	return client.IgnoreNotFound(c.Delete(ctx, &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: "old"}}))
}

func refusals(result *scenarios.Result) (all []string) {
	for _, entry := range result.Trace.Entries {
		if entry.Type == trace.Refused {
			all = append(all, entry.Refusal)
		}
	}
	return all
}

var _ = DescribeTableSubtree("a controller with a ServiceAccount", func(backend sim.Backend) {
	const lacksDelete = "the controller lacks the rule {apiGroups: [batch], resources: [jobs], verbs: [delete]} in the scenario's namespace"

	It("is told, once, the rule for want of which it fails", func(ctx context.Context) {
		result := playOn(ctx, backend, restricted(marker(deleteJob), markRule), strings.Replace(marked, "5s", "1s", 1))
		expectVerdict(result, scenarios.Failed)
		Expect(refusals(result)).To(Equal([]string{lacksDelete}))
		Expect(result.String()).To(HaveSuffix("; " + lacksDelete))
	})

	It("works once that rule is pasted, or with a default role", func(ctx context.Context) {
		pasted := lacksDelete[strings.Index(lacksDelete, "{") : strings.Index(lacksDelete, "}")+1]
		for _, target := range []*scenarios.Target{
			restricted(marker(deleteJob), markRule+", "+pasted), restricted(marker(deleteJob), "", bound("ClusterRole", "edit")),
		} {
			result := playOn(ctx, backend, target, marked)
			expectVerdict(result, scenarios.Passed)
			Expect(refusals(result)).To(BeEmpty())
		}
	})

	It("passes if it does without a rule, which is mentioned", func(ctx context.Context) {
		result := playOn(ctx, backend, restricted(marker(func(ctx context.Context, c operator) error {
			_ = deleteJob(ctx, c)
			return nil
		}), markRule), marked)
		expectVerdict(result, scenarios.Passed)
		Expect(result.String()).To(ContainSubstring(lacksDelete))
	})

	It("does not pass if it gets nowhere, though nothing is expected of it", func(ctx context.Context) {
		result := playOn(ctx, backend, restricted(marker(deleteJob), markRule), "settle: 0s\nsteps: [create: {}, wait: 500ms]")
		expectVerdict(result, scenarios.Errored)
		Expect(result.Failure.Summary).To(ContainSubstring(lacksDelete))
	})

	It("does not pass if its cache never syncs", func(ctx context.Context) {
		waits := sim.Controller{Run: func(ctx context.Context, config *rest.Config, _ sim.Env) error {
			factory := informers.NewSharedInformerFactory(kubernetes.NewForConfigOrDie(config), 0)
			factory.Core().V1().Nodes().Informer()
			factory.Start(ctx.Done())
			factory.WaitForCacheSync(ctx.Done())
			return nil
		}}
		result := playOn(ctx, backend, restricted(waits, markRule), "settle: 0s\nsteps: [wait: 1ms]")
		expectVerdict(result, scenarios.Errored)
		Expect(result.Failure.Summary).To(ContainSubstring(`{apiGroups: [""], resources: [nodes], verbs: [list]} for the cluster`))
	})

	It("is told the rule if it gives up at once", func(ctx context.Context) {
		result := playOn(ctx, backend, restricted(sim.Controller{Run: func(ctx context.Context, config *rest.Config, _ sim.Env) error {
			return kubernetes.NewForConfigOrDie(config).RESTClient().Get().AbsPath("/logs").Do(ctx).Error()
		}}, markRule), marked)
		expectVerdict(result, scenarios.Errored)
		Expect(result.Failure.Summary).To(And(HavePrefix("the controller did not start"), HaveSuffix(
			`{nonResourceURLs: [/logs], verbs: [get]} for the cluster`)))
	})

	It("may grant only what it has", func(ctx context.Context) {
		result := playOn(ctx, backend, restricted(marker(func(ctx context.Context, c operator) error {
			_ = c.Create(ctx, &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: "a"}, Rules: []rbacv1.PolicyRule{
				{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get", "list", "delete"}},
			}})
			return nil
		}), markRule+", {apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [create]}"), marked)
		Expect(refusals(result)).To(Equal([]string{`the controller lacks the rule {apiGroups: [""], resources: [configmaps], ` +
			`verbs: [get, delete]} in the scenario's namespace, and so may not grant it`}))
	})

	It("counts as another account with its token, or if it may impersonate it", func(ctx context.Context) {
		whoAmI := func(ctx context.Context, config *rest.Config, change func(*rest.Config)) string {
			config = rest.CopyConfig(config)
			change(config)
			review, err := kubernetes.NewForConfigOrDie(config).AuthenticationV1().SelfSubjectReviews().
				Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
			if err != nil {
				return "nobody"
			}
			return review.Status.UserInfo.Username[strings.LastIndex(review.Status.UserInfo.Username, ":")+1:]
		}
		var names []string
		result := playOn(ctx, backend, restricted(marker(func(ctx context.Context, c operator) error {
			token, helper := &authenticationv1.TokenRequest{}, metav1.ObjectMeta{Namespace: c.namespace, Name: "helper"}
			if err := c.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: helper}, token); err != nil || names != nil {
				return err
			}
			names = []string{
				whoAmI(ctx, c.config, func(*rest.Config) {}),
				whoAmI(ctx, c.config, func(as *rest.Config) { as.BearerToken = token.Status.Token }),
				whoAmI(ctx, c.config, func(as *rest.Config) { as.BearerToken = token.Status.Token + "x" }),
				whoAmI(ctx, c.config,
					func(as *rest.Config) { as.Impersonate.UserName = "system:serviceaccount:" + c.namespace + ":helper" }),
				whoAmI(ctx, c.config, func(as *rest.Config) { as.Impersonate.UserName = "root" }),
			}
			return nil
		}), markRule+`, {apiGroups: [""], resources: [serviceaccounts, serviceaccounts/token], verbs: [create, impersonate]}`,
			"{apiVersion: v1, kind: ServiceAccount, metadata: {name: helper}}"), marked)
		expectVerdict(result, scenarios.Passed)
		Expect(names).To(Equal([]string{"operator", "helper", "nobody", "helper", "nobody"}))
		Expect(refusals(result)).To(ConsistOf(HaveSuffix(`{apiGroups: [""], resources: [users], verbs: [impersonate]} for the cluster`)))
	})

	It("needs rules to reach into a pod", func(ctx context.Context) {
		result := playOn(ctx, backend, restricted(marker(func(ctx context.Context, c operator) error {
			for _, subresource := range []string{"log", "exec", "proxy"} {
				kubernetes.NewForConfigOrDie(c.config).CoreV1().RESTClient().Get().
					Namespace(c.namespace).Resource("pods").Name("a").SubResource(subresource).Do(ctx)
			}
			return nil
		}), markRule), marked)
		Expect(refusals(result)).To(
			ConsistOf(ContainSubstring("[pods/log]"), ContainSubstring("[pods/exec]"), ContainSubstring("[pods/proxy]")))
	})

	It("can guard its metrics as controller-runtime does", func(ctx context.Context) {
		var codes []int
		scrape := func(ctx context.Context, c operator) error {
			guard, err := filters.WithAuthenticationAndAuthorization(c.config, &http.Client{Transport: c.config.Transport})
			if err != nil || codes != nil {
				return err
			}
			metrics, _ := guard(logr.Discard(), http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
			for _, name := range []string{"scraper", "stranger", "missing"} {
				token, account := &authenticationv1.TokenRequest{}, metav1.ObjectMeta{Namespace: "probes", Name: name}
				_ = c.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: account}, token)
				req, answer := httptest.NewRequestWithContext(ctx, http.MethodGet, "/metrics", nil), httptest.NewRecorder()
				req.Header.Set("Authorization", "Bearer "+token.Status.Token)
				metrics.ServeHTTP(answer, req)
				codes = append(codes, answer.Code)
			}
			return nil
		}
		const everywhere = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: 'probes-%s'}, " +
			"roleRef: {kind: ClusterRole, name: '%[1]s'}, subjects: [{kind: ServiceAccount, namespace: %s, name: %s}]}"
		expectVerdict(playOn(ctx, backend, restricted(marker(scrape), markRule,
			"{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: probes, name: scraper}}",
			"{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: probes, name: stranger}}",
			fmt.Sprintf(everywhere, "system:monitoring", "probes", "scraper"), fmt.Sprintf(everywhere, "edit", "default", "operator"),
			fmt.Sprintf(everywhere, "system:auth-delegator", "default", "operator")), marked), scenarios.Passed)
		Expect(codes).To(Equal([]int{http.StatusOK, http.StatusForbidden, http.StatusUnauthorized}))
	})

	It("meets the set-up's quota from its first request, which is no missing rule", func(ctx context.Context) {
		result := playOn(ctx, backend, restricted(sim.Controller{Run: func(ctx context.Context, config *rest.Config, env sim.Env) error {
			_, err := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets(env.Namespace).
				Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "a"}}, metav1.CreateOptions{})
			return err
		}}, `{apiGroups: [""], resources: [secrets], verbs: [create]}`,
			"{apiVersion: v1, kind: ResourceQuota, metadata: {name: none}, spec: {hard: {secrets: 0}}}"), marked)
		expectVerdict(result, scenarios.Errored)
		Expect(result.Failure.Summary).To(HaveSuffix("exceeded quota: none, requested: secrets=1, used: secrets=0, limited: secrets=0"))
	})

	It("shares the cluster with a kubelet and stand-ins that have their real names", func(ctx context.Context) {
		expectVerdict(playOn(ctx, backend, nil, `
			settle: 0s
			nodes: 2
			steps:
			  - apply:
			      - apiVersion: admissionregistration.k8s.io/v1
			        kind: ValidatingAdmissionPolicy
			        metadata: {name: writers}
			        spec:
			          matchConstraints:
			            resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, pods/status]}]
			          validations:
			            - expression: >-
			                request.userInfo.username in
			                ['system:serviceaccount:kube-system:job-controller', 'system:node:node-2']
			      - apiVersion: admissionregistration.k8s.io/v1
			        kind: ValidatingAdmissionPolicyBinding
			        metadata: {name: writers}
			        spec: {policyName: writers, validationActions: [Deny]}
			      - apiVersion: batch/v1
			        kind: Job
			        metadata: {name: a}
			        spec: {template: {spec: {nodeName: node-2, restartPolicy: Never, containers: [{name: app, image: app}]}}}
			  - expect: {object: Pod, phase: Running}`), scenarios.Passed)
	})
}, Entry("on memory", sim.Memory()), Entry("on envtest", ownServer))
