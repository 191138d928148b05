package podstreams_test

import (
	"bytes"
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/internal/streamtest"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

var (
	envtest = sim.Envtest(sim.EnvtestOptions{Servers: 2})
	seeds   = flag.Uint64("seeds", 1, "how many seeds to replay")
)

func TestMain(m *testing.M) {
	defer envtest.Close()
	m.Run()
}

func play(t *testing.T, c streamtest.Conversation, target *scenarios.Target, o scenarios.RunOptions) *scenarios.Result {
	t.Helper()
	result, wrong := c.Play(t.Context(), target, o)
	if len(wrong) > 0 {
		t.Fatal(strings.Join(wrong, "\n"))
	}
	return result
}

func onMemory(t *testing.T, c streamtest.Conversation, controller sim.Controller) {
	t.Helper()
	play(t, c, streamtest.Target(controller), scenarios.RunOptions{})
}

const withLocalPort = streamtest.StartDB + streamtest.ThroughALocalPort + streamtest.Everywhere

func TestASeedReplaysOnMemory(t *testing.T) {
	whole := streamtest.InProcess()
	whole.WholeReconciles = true
	onMemory(t, streamtest.Everywhere, whole)
	for name, c := range map[string]struct {
		controller   sim.Controller
		conversation streamtest.Conversation
	}{"in the process": {streamtest.InProcess(), streamtest.Everywhere}, "a program": {streamtest.AsProgram(), withLocalPort}} {
		t.Run(name, func(t *testing.T) {
			target := streamtest.Target(c.controller)
			for seed := range *seeds {
				var traces [2]bytes.Buffer
				for i := range traces {
					result := play(t, c.conversation, target, scenarios.RunOptions{Seed: &seed})
					expectUnscripted(t, result)
					if err := result.Trace.Write(&traces[i]); err != nil {
						t.Fatal(err)
					}
				}
				if diff := cmp.Diff(traces[0].String(), traces[1].String()); diff != "" {
					t.Fatalf("seed %d: %.3000s", seed, diff)
				}
			}
		})
	}
}

func expectUnscripted(t *testing.T, result *scenarios.Result) {
	t.Helper()
	if diff := cmp.Diff(streamtest.Unscripted, streamtest.Notes(result)); diff != "" {
		t.Fatal(diff)
	}
}

func TestALaterKubeletRefusesAWebSocketsHandshake(t *testing.T) {
	target := streamtest.Target(streamtest.InProcess())
	target.Kubernetes = "1.37"
	play(t, streamtest.Everywhere+`
		> websocket job/exec?command=ready
		< |<*bad handshake*container not found ("job")>
	`, target, scenarios.RunOptions{})
}

func TestEnvtestGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	expectUnscripted(t, play(t, withLocalPort, streamtest.Target(streamtest.InProcess()), scenarios.RunOptions{Backend: envtest}))
}

func TestStreamsPassThroughAProcessesProxy(t *testing.T) {
	t.Parallel()
	play(t, streamtest.StartDB+streamtest.ThroughALocalPort+`
		> spdy db/exec?command=broken & websocket db/exec?command=ready some input & logs db/log?tailLines=1
		< |no\n<exit 3> & up\n|slow\n & three\n
		api: {resource: pods/exec, fault: lostResponse}
		> spdy db/exec?command=ready
		< |<*connection reset by peer>
	`, streamtest.Target(streamtest.AsProgram()), scenarios.RunOptions{Backend: envtest})
}

func TestALostNodeTimesOut(t *testing.T) {
	const timeOut = "*dial tcp *:10250: i/o timeout>"
	for _, controller := range []sim.Controller{streamtest.InProcess(), streamtest.AsProgram()} {
		onMemory(t, streamtest.StartDB+`
			node: down
			> logs db/log & spdy db/exec?command=ready & websocket db/exec?command=ready & spdy db/portforward :80/
			expect: {object: ConfigMap/order-0, cel: "!has(object.data.did)", for: 29s}
			< <500: `+timeOut+` & |<`+timeOut+` & |<`+timeOut+` & <`+timeOut+`
			> logs db/log?tailLines=1 & spdy db/exec?command=ready
			wait: 5s
			node: up
			< three\n & up\n|slow\n
			node: stopRuntime
			> spdy db/exec?command=ready & logs db/log
			< |<unable to upgrade connection: rpc error: code = Unavailable *> & unable to retrieve container logs for containerd://*
			node: startRuntime
		`, controller)
	}
}

func TestLogsSinceLeavesOutWhatIsOlder(t *testing.T) {
	onMemory(t, streamtest.StartDB+`
		wait: 1m
		exit: {pod: Pod/db, code: 0}
		expect: {object: Pod/db, phase: Succeeded}
		> logs db/log?sinceSeconds=30 & logs db/log?sinceSeconds=120&tailLines=2
		< no end & three\nno end
	`, streamtest.InProcess())
}

func TestAStreamMustBeAuthorizedAndAdmitted(t *testing.T) {
	t.Parallel()
	const setup = `{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: system, name: caller}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: caller}, rules: [
  {apiGroups: [""], resources: [configmaps, pods], verbs: ["*"]}, {apiGroups: [""], resources: [pods/exec], verbs: [create]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: caller},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: caller},
  subjects: [{kind: ServiceAccount, namespace: system, name: caller}]}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: commands}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}]},
  validations: [{expression: "object.command[0] != 'broken'", message: not that one}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: commands},
  spec: {policyName: commands, validationActions: [Deny]}}
`
	file := filepath.Join(t.TempDir(), "setup.yaml")
	if err := os.WriteFile(file, []byte(setup), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, backend := range []sim.Backend{sim.Memory(), envtest} {
		target := streamtest.Target(streamtest.InProcess())
		target.Setup, target.Controller.ServiceAccount = []string{file}, "system/caller"
		play(t, streamtest.StartDB+`
			> websocket db/exec?command=once & logs db/log & spdy db/portforward :80/
			< |<*cannot get resource "pods/exec"*> & <403: *"pods/log"*> & <*cannot create resource "pods/portforward"*>
			> fallback db/exec?command=once
			< first|
			> spdy db/exec?command=broken
			< |<*denied request: not that one>
		`, target, scenarios.RunOptions{Backend: backend})
	}
}

// The handlers' commands would never end, and the controller does not give them up by itself.
func TestAKilledControllersStreamsBreak(t *testing.T) {
	t.Parallel()
	heedless := streamtest.InProcess()
	run := heedless.Run
	heedless.Run = func(ctx context.Context, config *rest.Config, env sim.Env) error {
		return run(context.WithoutCancel(ctx), config, env)
	}
	for _, backend := range []sim.Backend{sim.Memory(), envtest} {
		for _, controller := range []sim.Controller{heedless, streamtest.AsProgram()} {
			target := streamtest.Target(controller)
			target.Handlers = []sim.Handler{{Exec: func(c sim.Callee, command sim.Command) int {
				mark := func(ctx context.Context, what string) {
					name := metav1.ObjectMeta{Namespace: c.Namespace, Name: command.Args[0] + what}
					_ = c.Client.Create(ctx, &corev1.Secret{ObjectMeta: name}) // If it fails, so does the step that expects it.
				}
				mark(c.Context, "-began")
				<-c.Context.Done()
				mark(context.WithoutCancel(c.Context), "-ended")
				return 0
			}}}
			play(t, streamtest.StartDB+`
				> spdy db/exec?command=a & websocket db/exec?command=b
				expect: {object: Secret/a-began}
				expect: {object: Secret/b-began}
				expect: {object: Secret/a-ended, absent: true}
				delete: {object: ConfigMap/order-0}
				controller: crash
				expect: {object: Secret/a-ended, within: 20s}
				expect: {object: Secret/b-ended, within: 20s}
			`, target, scenarios.RunOptions{Backend: backend})
		}
	}
}

func TestAManagersConfigCarriesStreams(t *testing.T) {
	run := streamtest.InProcess().Run
	onMemory(t, streamtest.StartDB+"> spdy db/exec?command=once & websocket db/portforward :80/\n< first| & 503 low",
		sim.Controller{Manager: func(mgr manager.Manager, env sim.Env) error {
			return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return run(ctx, mgr.GetConfig(), env) }))
		}})
}

func TestALocalPortInTheProcessIsSkippedOnAVirtualClock(t *testing.T) {
	for _, how := range []string{"spdy", "websocket"} {
		conversation := streamtest.StartDB + streamtest.Conversation("> "+how+" db/portforward?listen :80/\n< *")
		result, _ := conversation.Play(t.Context(), streamtest.Target(streamtest.InProcess()), scenarios.RunOptions{})
		if result.Verdict != scenarios.Skipped || !strings.Contains(result.Failure.Summary, "ForwardPorts listens on a real port") {
			t.Error(result.Report(""))
		}
	}
}

func TestAnotherAnswerIsNoticed(t *testing.T) {
	conversation := streamtest.StartDB + "> logs db/log\n< one"
	if _, wrong := conversation.Play(t.Context(), streamtest.Target(streamtest.InProcess()), scenarios.RunOptions{}); len(wrong) != 1 {
		t.Errorf("got %q", wrong)
	}
}
