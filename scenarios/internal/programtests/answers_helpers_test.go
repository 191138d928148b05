package programtests

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// probeInProcess does what the probe does with pods, as a manager with the dialer of its Env.
func probeInProcess(mgr ctrl.Manager, env sim.Env) error {
	transport := env.HTTPTransport()
	do := func(deed string) string {
		word, argument, _ := strings.Cut(deed, " ")
		first, rest, _ := strings.Cut(argument, " ")
		switch word {
		case "get-within":
			limit, _ := time.ParseDuration(first)
			return said(false)((&http.Client{Transport: transport, Timeout: limit}).Get(rest))
		case "get-aside":
			go func() { said(false)((&http.Client{Transport: transport}).Get(argument)) }()
			return "begun"
		case "get-api":
			return said(true)(mgr.GetHTTPClient().Get(mgr.GetConfig().Host + "/api/v1/namespaces/" + env.Namespace + "/" + argument))
		case "post":
			return said(true)((&http.Client{Transport: transport}).Post(first, "text/plain", strings.NewReader(rest)))
		case "say":
			return say(env, first, rest)
		}
		return said(false)((&http.Client{Transport: transport}).Get(argument))
	}
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.AsReconciler(mgr.GetClient(),
		reconcile.ObjectReconciler[*corev1.ConfigMap](doer{mgr.GetClient(), do})))
}

type doer struct {
	client.Client
	do func(deed string) string
}

func (d doer) Reconcile(ctx context.Context, order *corev1.ConfigMap) (ctrl.Result, error) {
	if order.Data["do"] == "" || order.Data["did"] != "" {
		return ctrl.Result{}, nil
	}
	order.Data["did"] = d.do(order.Data["do"])
	return ctrl.Result{}, d.Update(ctx, order)
}

func said(withStatus bool) func(*http.Response, error) string {
	return func(resp *http.Response, err error) string {
		if err != nil {
			return err.Error()
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		if withStatus {
			return fmt.Sprint(resp.StatusCode, " ", string(body), " ", err)
		}
		return fmt.Sprint(string(body), " ", err)
	}
}

// say sends a text, in which a bar ends a line, and returns all that comes back until the connection ends.
func say(env sim.Env, address, text string) string {
	conn, err := env.DialContext(env.Context, "tcp", address)
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, strings.ReplaceAll(text, "|", "\r\n"))
	heard, err := io.ReadAll(conn)
	return fmt.Sprint(string(heard), " ", err)
}

// web is a pod at 10.244.0.2, on node-1, behind a Service at 10.96.0.50 and a headless one.
const web = `
apply: {apiVersion: v1, kind: Pod, metadata: {name: web, labels: {app: web}}, spec: {nodeName: node-1, hostname: w, subdomain: peers, \
  containers: [{name: app, image: app, ports: [{name: http, containerPort: 8080}], \
  readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1, failureThreshold: 1}}]}}
apply: {apiVersion: v1, kind: Service, metadata: {name: front}, spec: {clusterIP: 10.96.0.50, selector: {app: web}, \
  ports: [{name: http, port: 80, targetPort: http}]}}
apply: {apiVersion: v1, kind: Service, metadata: {name: peers}, spec: {clusterIP: None, selector: {app: web}, \
  ports: [{name: http, port: 8080}]}}
expect: {object: Pod/web, conditions: {Ready: True}}
`

const hello = `[{containers: {app: {answers: [{http: {port: 8080, path: /}, body: hello}]}}}]`

// A dialogue is a scenario in which a line "DEED => PATTERN" has the controller do something, and says what must come of it.
type dialogue struct {
	*scenarios.Scenario
	deeds, patterns []string
}

// newDialogue takes the target's pods, and steps of which each is on a line, or goes on after a backslash.
func newDialogue(t *testing.T, inProcess bool, pods, lines string) *dialogue {
	t.Helper()
	var d dialogue
	var steps strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(lines, "\\\n", "")) {
		deed, pattern, asks := strings.Cut(strings.TrimSpace(line), " => ")
		if asks {
			fmt.Fprintf(&steps, "apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: q%d}, data: {do: %q}}\n", len(d.deeds), deed)
			fmt.Fprintf(&steps, "expect: {object: ConfigMap/q%d, cel: has(object.data.did), within: 3m}\n", len(d.deeds))
			d.deeds, d.patterns = append(d.deeds, deed), append(d.patterns, pattern)
		} else if deed != "" {
			fmt.Fprintln(&steps, deed)
		}
	}
	d.Scenario = load(t, oneProbe+"\npods: "+pods, steps.String())
	if inProcess {
		d.Target.Controller.Processes, d.Target.Controller.Manager = nil, probeInProcess
	}
	return &d
}

func (d *dialogue) play(t *testing.T, backend sim.Backend) *scenarios.Result {
	t.Helper()
	result := mustPass(t, scenarios.Run(t.Context(), d.Scenario, scenarios.RunOptions{Backend: backend}))
	did := map[string]string{}
	for _, entry := range result.Trace.Entries {
		if entry.Object == nil {
			continue
		}
		if order, ok := entry.Object.Value().(*corev1.ConfigMap); ok {
			did[order.Name] = order.Data["did"]
		}
	}
	for i, pattern := range d.patterns {
		if got := did[fmt.Sprint("q", i)]; !regexp.MustCompile(pattern).MatchString(got) {
			t.Errorf("call %d, %s: got %q, want %s", i, d.deeds[i], got, pattern)
		}
	}
	return result
}

// bothWays plays a dialogue with a program and with a controller in the process, each twice, and wants the same trace.
func bothWays(t *testing.T, pods, lines string, check func(*testing.T, *scenarios.Result)) {
	for name, inProcess := range map[string]bool{"program": false, "in process": true} {
		t.Run(name, func(t *testing.T) {
			result := newDialogue(t, inProcess, pods, lines).playTwice(t)
			if check != nil {
				check(t, result)
			}
		})
	}
}

func (d *dialogue) playTwice(t *testing.T) *scenarios.Result {
	t.Helper()
	first, second := d.play(t, nil), d.play(t, nil)
	if string(stored(t, first)) != string(stored(t, second)) {
		t.Error("the seed did not replay")
	}
	return first
}

func refusals(result *scenarios.Result) (texts []string) {
	for _, entry := range result.Trace.Entries {
		if entry.Type == trace.Refused {
			texts = append(texts, entry.Refusal)
		}
	}
	return texts
}

func wantRefusals(want ...string) func(*testing.T, *scenarios.Result) {
	return func(t *testing.T, result *scenarios.Result) {
		t.Helper()
		if got := refusals(result); !slices.Equal(got, want) {
			t.Errorf("the refusals are %q, want %q", got, want)
		}
	}
}
