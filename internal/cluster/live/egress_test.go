package live_test

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// Every address here is that of the spec's own listener, so even a broken guard lets nothing leave this machine.
var _ = Describe("The envtest backend", Ordered, ContinueOnFailure, func() {
	const (
		hook = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hooks}, webhooks: [{
			name: a.example.com, admissionReviewVersions: [v1], sideEffects: None, failurePolicy: %s, clientConfig: %s,
			rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]}]}`
		extension = `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.more.example.com},
			spec: {group: more.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1,
			service: {namespace: default, name: more}}}`
		configMap = "apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}"
	)
	var (
		byURL   string
		dialled atomic.Bool
	)
	crd := func(kind, plural, more string, versions ...string) string {
		var list string
		for i, version := range versions {
			list += fmt.Sprintf("{name: %s, storage: %t, schema: {openAPIV3Schema: {type: object}}},", version, i == 0)
		}
		return fmt.Sprintf("---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s.example.com}, "+
			"spec: {group: example.com, scope: Namespaced, names: {kind: %s, plural: %[1]s}, versions: [%[3]s], %[4]s}}\n",
			plural, kind, list, more)
	}
	converted := func(clientConfig string) string {
		return crd("Disc", "discs",
			"conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: "+clientConfig+"}}",
			"v1, served: true", "v2, served: true")
	}
	targetOf := func(manifests string) *scenarios.Target {
		return &scenarios.Target{Name: "t", Setup: []string{"m.yaml"}, FS: fstest.MapFS{"m.yaml": {Data: []byte(manifests)}}}
	}
	play := func(ctx context.Context, on sim.Backend, target *scenarios.Target, steps ...string) *scenarios.Result {
		text := "settle: 0s\nsteps:"
		for _, step := range steps {
			text += "\n  - " + strings.Join(strings.Fields(step), " ")
		}
		return playOn(ctx, on, target, text)
	}
	expectError := func(result *scenarios.Result, want string) {
		GinkgoHelper()
		expectVerdict(result, scenarios.Errored)
		Expect(result.Failure.Summary).To(ContainSubstring(want))
	}

	BeforeAll(func() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(listener.Close)
		byURL = fmt.Sprintf("{url: 'https://%s/hook'}", listener.Addr())
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				dialled.Store(true)
				_ = conn.Close()
			}
		}()
	})
	AfterEach(func() { Expect(dialled.Swap(false)).To(BeFalse(), "the API server dialled the listener") })

	It("refuses what a target has that calls out", func(ctx context.Context) {
		const byService = "{service: {namespace: default, name: hooks}}"
		for manifests, want := range map[string]string{
			fmt.Sprintf(hook, "Ignore", byURL):     `ValidatingWebhookConfiguration/hooks: it calls the host "127.0.0.1"`,
			fmt.Sprintf(hook, "Ignore", byService): `ValidatingWebhookConfiguration/hooks: it calls the Service "hooks"`,
			converted(byURL):                       `discs.example.com: it calls the host "127.0.0.1"`,
			converted(byService):                   `discs.example.com: it calls the Service "hooks"`,
			extension:                              "it calls the Service more",
		} {
			// With no write, nothing would be called even if the target were let through.
			expectError(play(ctx, ownServer, targetOf(manifests), "wait: 1ms"), want)
		}
	})

	It("strips it from a target with no controller, as the memory backend does", func(ctx context.Context) {
		for _, on := range []sim.Backend{ownServer, sim.Memory()} {
			target := targetOf(fmt.Sprintf(hook, "Fail", byURL) + "\n---\n" + extension + "\n" + converted(byURL))
			target.Controller.StripWebhooks = true
			expectVerdict(play(ctx, on, target, fmt.Sprintf(configMap, 1),
				"apply: {apiVersion: example.com/v2, kind: Disc, metadata: {name: d}}"), scenarios.Passed)
		}
	})

	DescribeTable("keeps the API server from calling a webhook that a step makes", func(ctx context.Context, policy string) {
		steps := []string{"apply: " + fmt.Sprintf(hook, policy, byURL), fmt.Sprintf(configMap, 1)}
		expectError(play(ctx, sim.Memory(), nil, steps...), `it calls the host "127.0.0.1"`)
		expectError(play(ctx, ownServer, nil, steps...), "podsim kept the API server from dialling 127.0.0.1:")
	}, Entry("that may be ignored", "Ignore"), Entry("that may not", "Fail"))

	It("enforces a policy from the step after it, as the memory backend does", func(ctx context.Context) {
		const policy = `apply: [
			{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: none}, spec: {
				validations: [{expression: "false", message: no room}],
				matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]}}},
			{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: none},
				spec: {policyName: none, validationActions: [Deny]}}]`
		for _, on := range []sim.Backend{ownServer, sim.Memory()} {
			result := play(ctx, on, nil, policy, fmt.Sprintf(configMap, 1))
			expectVerdict(result, scenarios.Failed)
			Expect(result.Failure.Summary).To(ContainSubstring("no room"))
		}
	})

	It("lets it call a process, whether by a Service or a URL, and gives the process no proxy but the run's", func(ctx context.Context) {
		GinkgoT().Setenv("https_proxy", "http://127.0.0.1:1")
		copier := loadCopier()
		process := &copier.Controller.Processes[0]
		const notInherited = `[ "${https_proxy#http://podsim:}" != "$https_proxy" ] && exec "$@"`
		process.Exec = append([]string{"/bin/sh", "-c", notInherited, "sh"}, process.Exec...)
		greeted := []string{"create: {}", `expect: {cel: "has(object.metadata.annotations)"}`}
		expectVerdict(play(ctx, ownServer, copier, greeted...), scenarios.Passed)

		mutating := strings.Replace(fmt.Sprintf(hook, "Fail", strings.Replace(byURL, "/hook", "/greet", 1)), "Validating", "Mutating", 1)
		copier = loadCopier()
		copier.FS, copier.Setup = targetOf(mutating).FS, []string{"m.yaml"}
		copier.Controller.ServiceAccount, copier.Controller.Webhooks = "", map[string]string{"127.0.0.1": "webhook"}
		expectVerdict(play(ctx, ownServer, copier, greeted...), scenarios.Passed)
	})

	It("installs CRDs whatever their versions, and again in another form", func(ctx context.Context) {
		use := func(version, kind string) string {
			return fmt.Sprintf("apply: {apiVersion: example.com/%s, kind: %s, metadata: {name: a}}", version, kind)
		}
		expectVerdict(play(ctx, ownServer, targetOf(
			crd("Foo", "foos", "", "v1, served: true")+crd("Bar", "bars", "", "v1alpha1, served: true")+
				crd("Baz", "bazs", "", "v3, served: false", "v4, served: true")+crd("Old", "olds", "", "v5, served: false"),
		), use("v1", "Foo"), use("v1alpha1", "Bar"), use("v4", "Baz")), scenarios.Passed)
		expectVerdict(play(ctx, ownServer, targetOf(crd("Foo", "foos", "", "v6, served: true")), use("v6", "Foo"),
			"expect: {object: Foo/a}"), scenarios.Passed)
		expectError(play(ctx, ownServer, targetOf(crd("Foo", "others", "", "v1, served: true")), "wait: 1ms"), "its names clash")
	})
})
