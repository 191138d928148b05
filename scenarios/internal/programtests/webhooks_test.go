package programtests

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

const (
	podWebhook = `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: hooks}, webhooks: [{
  name: pods.example.com, admissionReviewVersions: [v1], sideEffects: None, failurePolicy: %s, timeoutSeconds: 5,
  clientConfig: {caBundle: REPLACE_ME, service: {namespace: system, name: hooks, path: /label}},
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}]}`
	containers = "containers: [{name: app, image: app}]"
	applyPod   = "apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {" + containers + "}}\n"
	applyJob   = "apply: {apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {restartPolicy: Never, " +
		containers + "}}}}\n"
	createRed = "create: {data: {colour: red}}\n"
	expectRed = "expect: {object: Pod, match: {metadata: {annotations: {colour: red}}}, within: 2m}\n"
)

// withWebhook loads a scenario whose probe serves a webhook on pods. more holds further keys of its process.
func withWebhook(t *testing.T, policy, port, deed, more, steps string) *scenarios.Scenario {
	t.Helper()
	setup := filepath.Join(t.TempDir(), "setup.yaml")
	writeFile(t, setup, fmt.Sprintf(podWebhook, policy))
	const target = "[{name: probe, go: PROGRAMS/probe, args: [%q], %s}]\nsetup: [%s]\nwebhooks: {hooks: %s}\nsettle: 1s"
	return load(t, fmt.Sprintf(target, deed, more, setup, port), steps)
}

func withGivenCertificate(t *testing.T, policy, steps string) *scenarios.Scenario {
	t.Helper()
	return withWebhook(t, policy, "9443", "webhook 9443 folder /tmp/k8s-webhook-server/serving-certs", "", steps)
}

func onMemory(t *testing.T, s *scenarios.Scenario) *scenarios.Result {
	t.Helper()
	return scenarios.Run(t.Context(), s, scenarios.RunOptions{})
}

// The webhook may be ignored, so only a call that works at the first try passes.
func TestProgramsThatMakeTheirOwnCertificatesServeOnEveryClock(t *testing.T) {
	envtest := sim.Envtest(sim.EnvtestOptions{})
	defer envtest.Close()
	for _, source := range []string{"secret", "memory"} {
		folder := filepath.Join(t.TempDir(), "etc", "certs")
		scenario := withWebhook(t, "Ignore", "hooks", "webhook ${port.hooks} "+source+" "+folder, "certDirs: ["+folder+"]",
			createRed+applyPod+expectRed)
		for _, backend := range []sim.Backend{sim.Memory(), envtest} {
			result := mustPass(t, scenarios.Run(t.Context(), scenario, scenarios.RunOptions{Backend: backend}))
			mustContain(t, logOf(result), "bundle: <nil>")
			if _, err := os.Lstat(folder); err == nil {
				t.Errorf("%s has left %s behind", backend.Name(), folder)
			}
		}
		if err := os.Mkdir(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		result := scenarios.Run(t.Context(), scenario, scenarios.RunOptions{Backend: envtest})
		mustContain(t, result.Report(""), "exists, and podsim will not replace it")
	}
}

func TestAStandInWaitsForAWebhookThatReadsTheAPIAndTheSeedReplays(t *testing.T) {
	scenario := withGivenCertificate(t, "Fail", createRed+"api: {verb: get, resource: configmaps, fault: throttle}\n"+
		"controller: crash\n"+applyJob+expectRed)
	for seed := range uint64(3) {
		options := scenarios.RunOptions{Seed: &seed}
		first, second := mustPass(t, scenarios.Run(t.Context(), scenario, options)), scenarios.Run(t.Context(), scenario, options)
		if !bytes.Equal(stored(t, first), stored(t, second)) {
			t.Errorf("seed %d does not replay", seed)
		}
	}
}

func TestWebhooksAreDownWhileTheProgramIs(t *testing.T) {
	const stopped = createRed + "controller: stop\n"
	mustPass(t, onMemory(t, withGivenCertificate(t, "Fail",
		stopped+applyJob+"expect: {object: Pod, absent: true, for: 30s}\ncontroller: start\n"+expectRed)))
	mustPass(t, onMemory(t, withGivenCertificate(t, "Fail", createRed+"controller: crash\n"+applyPod+expectRed)))

	result := onMemory(t, withGivenCertificate(t, "Ignore", stopped+applyPod+expectRed))
	mustContain(t, result.Report(""), "FAIL", "webhook/unreachable hooks/label")
	result = onMemory(t, withGivenCertificate(t, "Fail", stopped+applyPod))
	mustContain(t, result.Report(""), "FAIL", "a webhook gave no answer for 1m0s", "connection refused")
}

func TestASlowWebhookTimesOut(t *testing.T) {
	mustPass(t, onMemory(t, withGivenCertificate(t, "Ignore", "create: {data: {colour: red, delay: 4s}}\n"+applyPod+expectRed)))
	mustPass(t, onMemory(t, withGivenCertificate(t, "Ignore", "create: {data: {colour: red, delay: 6s}}\n"+applyPod+
		`expect: {object: Pod, phase: Running, cel: "!has(object.metadata.annotations)"}`)))
}

func TestAWebhookPortOnWhichNothingListensIsAnError(t *testing.T) {
	result := onMemory(t, withWebhook(t, "Ignore", "9444", "webhook 9443 folder ${certDir}", "", createRed))
	if mustContain(t, result.Report(""), `no process listens on the port "9444"`); result.Verdict != scenarios.Errored {
		t.Errorf("the verdict is %s", result.Verdict)
	}
}

func TestAHandlerThatWaitsForAWebhookHoldsNobodyUp(t *testing.T) {
	const begun = "create: {data: {colour: red, delay: 4s}}\n" +
		"apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: q}, data: {do: get http://fake.test/}}\nwait: 1s\n"
	createPod := func(callee sim.Callee) http.Handler {
		return http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}}}
			pod.Name, pod.Namespace = "p", callee.Namespace
			_ = callee.Client.Create(callee.Context, pod) // The steps look for it.
		})
	}
	// The first run ends while the webhook is still being called.
	for _, rest := range []string{"", "wait: 1s\nexpect: {object: Pod, absent: true, for: 1s}\n" + expectRed} {
		scenario := withGivenCertificate(t, "Fail", begun+rest)
		scenario.Target.Handlers = []sim.Handler{{Host: "fake.test", HTTP: createPod}}
		scenario.Settle = new(time.Duration(0))
		mustPass(t, onMemory(t, scenario))
	}
}
