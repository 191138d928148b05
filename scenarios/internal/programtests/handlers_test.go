package programtests

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim"
)

var visits = podsimtest.Outside[int]{Name: "visits"}

// counting takes its time, and then says whom it speaks for and how often anyone has called.
func counting(callee sim.Callee) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(3 * time.Second)
		var count int
		err := visits.Update(callee.Env, func(n *int) error { *n++; count = *n; return nil })
		who := callee.Host
		if callee.Pod != nil {
			who = callee.Pod.Name + "/" + callee.Container
		}
		fmt.Fprint(w, who, ":", callee.Port, " ", count, " ", err)
	})
}

func TestHandlersAnswerForPodsAndOutsideHosts(t *testing.T) {
	for _, inProcess := range []bool{false, true} {
		d := newDialogue(t, inProcess, hello, web+`
			apply: {apiVersion: v1, kind: Service, metadata: {name: git}, spec: {type: ExternalName, externalName: www.github.test}}
			get http://front/ => ^hello
			get http://front/other => ^web/app:8080 1 <nil>
			controller: crash
			get https://api.github.test/ => ^api.github.test:443 2 <nil>
			get https://git/ => ^www.github.test:443 3 <nil>
			get http://api.github.test/ => connection refused
			get https://gitlab.test/ => no such host
			get http://192.0.2.1/ => ^192.0.2.1:80 4 <nil>
			answer: {host: "api.*", times: 1}
			get https://api.github.test/ => ^injected
			expect: {object: Pod/web, cel: outside.visits == 4}
		`)
		d.Target.Handlers = []sim.Handler{
			{Labels: map[string]string{"app": "other"}, HTTP: func(sim.Callee) http.Handler { return http.NotFoundHandler() }},
			{Pod: "w*", Port: 8080, HTTP: counting},
			{Host: "*.github.test", Port: 443, HTTP: counting}, {Host: "192.0.2.1", HTTP: counting},
		}
		d.playTwice(t)
	}
}

func TestAHandlerSpeaksAnyProtocolUntilItsContainerEnds(t *testing.T) {
	d := newDialogue(t, true, "[]", web+`
		say peers:5432 bye => ^I am web. BYE <nil>
		answer: {fault: reset, times: 1}
		say peers:5432 bye => ^I am web.  .*reset by peer
		apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: open}, data: {do: "say peers:5432 hey"}}
		expect: {object: ConfigMap/open, cel: "!has(object.data.did)", for: 1m}
		kill: {}
		expect: {object: ConfigMap/open, cel: "object.data.did == 'I am web. HEY <nil>'", within: 1s}
	`)
	d.Target.Handlers = []sim.Handler{{Port: 5432, Conn: func(callee sim.Callee, conn net.Conn) {
		fmt.Fprint(conn, "I am ", callee.Pod.Name, ". ")
		for word := make([]byte, 3); string(word) != "bye"; {
			if _, err := io.ReadFull(conn, word); err != nil {
				return
			}
			fmt.Fprint(conn, strings.ToUpper(string(word)))
		}
	}}}
	d.playTwice(t)
}

func TestAHandlersMistakesAreNotTheControllers(t *testing.T) {
	d := newDialogue(t, true, "[]", web+"get http://front/ => EOF")
	d.Target.Handlers = []sim.Handler{{HTTP: func(sim.Callee) http.Handler { panic("a slip") }}}
	result := scenarios.Run(t.Context(), d.Scenario, scenarios.RunOptions{})
	if mustContain(t, result.Report(""), "the handler for Pod/web panicked: a slip"); result.Verdict != scenarios.Errored {
		t.Errorf("the verdict is %s", result.Verdict)
	}
	for want, handler := range map[string]sim.Handler{
		"give one of HTTP, Conn and Exec": {Port: 1},
		`"Host" and "Pod" contradict`:     {Host: "a", Pod: "b", HTTP: counting},
		"no scheme, port or path":         {Host: "https://a", HTTP: counting},
	} {
		mustContain(t, fmt.Sprint((&scenarios.Target{Handlers: []sim.Handler{handler}}).Validate()), "Handlers", want)
	}
}

// polling returns the target of a controller that asks each running pod how it is, with some time-out.
// It avoids the faults that would leave it calling an address that has gone.
func polling(limit time.Duration) *scenarios.Target {
	var env sim.Env
	target := onepod.Target(onepod.Flaws{
		Around: func(ctx context.Context, c client.Client, reconcile func() (ctrl.Result, error)) (ctrl.Result, error) {
			var pods corev1.PodList
			if err := c.List(ctx, &pods); err != nil {
				return ctrl.Result{}, err
			}
			for _, pod := range pods.Items {
				if pod.Status.Phase == corev1.PodRunning {
					said(false)((&http.Client{Transport: env.HTTPTransport(), Timeout: limit}).Get("http://" + pod.Status.PodIP))
				}
			}
			_, err := reconcile()
			if err != nil || len(pods.Items) == 0 {
				return ctrl.Result{}, err
			}
			return ctrl.Result{RequeueAfter: time.Minute}, nil
		},
	})
	setUp := target.Controller.Manager
	target.Controller.Manager = func(mgr ctrl.Manager, given sim.Env) error { env = given; return setUp(mgr, given) }
	target.Pods = []kubeletfake.PodScript{{Containers: map[string]kubeletfake.ContainerScript{
		"app": {Answers: []kubeletfake.Answer{{HTTP: &kubeletfake.HTTPMatch{Port: 80}}}},
	}}}
	target.Exploration.Avoid = strings.Fields("exit kill oomKill loseContainer evict delete node watch api create patch probe controller")
	target.Settle = 2 * time.Minute
	return target
}

func TestExplorationFindsAClientWithNoTimeOut(t *testing.T) {
	target := polling(0)
	target.Exploration.Avoid = append(target.Exploration.Avoid, "pods", "answer/error", "answer/reset", "answer/refused")
	explorer := explore.New(target, explore.Options{})
	for seed := uint64(1); seed <= 50; seed++ {
		outcome, err := explorer.Try(t.Context(), seed, nil)
		if err != nil {
			t.Fatal(err)
		}
		if outcome.Finding != nil {
			found := outcome.Finding.Result.Scenario
			text := fmt.Sprint(found.Steps)
			if outcome.Invariant != "no-hang" || len(found.Steps) > 3 || !strings.Contains(text, "answer: {fault: hang, times: 1}") {
				t.Errorf("%s was found with %s", outcome.Invariant, text)
			}
			return
		}
	}
	t.Error("nothing was found")
}

func TestExplorationLetsAPatientClientBe(t *testing.T) {
	// The time-out is longer than the deadline, and than the time to settle.
	patient := polling(3 * time.Minute)
	patient.Rules.Invariants = append(patient.Rules.Invariants, properties.Invariant{
		Name: "prompt", Within: time.Minute,
		Eventually: properties.MustCEL("phase == 'Running' || !pods.exists(p, p.status.phase == 'Running')"),
	})
	patient.Exploration.Avoid = append(patient.Exploration.Avoid, "pods")
	avoiding := polling(0)
	avoiding.Exploration.Avoid = append(avoiding.Exploration.Avoid, "answer/hang")
	for target, hangs := range map[*scenarios.Target]bool{patient: true, avoiding: false} {
		var coverage explore.Coverage
		explorer := explore.New(target, explore.Options{})
		for seed := uint64(1); seed <= 25; seed++ {
			outcome, err := explorer.Try(t.Context(), seed, nil)
			if err != nil {
				t.Fatal(err)
			}
			if outcome.Finding != nil {
				t.Fatal(outcome.Finding.Result.Report(""))
			}
			coverage.Add(outcome.Coverage)
		}
		for fault, want := range map[string]bool{"answer/error": true, "answer/refused": true, "answer/reset": true, "answer/hang": hangs} {
			if fired := coverage.Faults[fault] != nil; fired != want {
				t.Errorf("%s fired: %t", fault, fired)
			}
		}
		// Drawn scripts have kept the target's answers.
		if len(coverage.Refusals) > 0 {
			t.Error(coverage.Refusals)
		}
	}
}
