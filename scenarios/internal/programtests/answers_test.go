package programtests

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/keyutil"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

func TestAPodAnswersUnderEachOfItsNames(t *testing.T) {
	lines := web + `
		apply: {apiVersion: v1, kind: Service, metadata: {name: other}, spec: {type: ExternalName, \
		  externalName: front.podsim.svc.cluster.local}}
		apply: {apiVersion: v1, kind: Service, metadata: {name: by-hand}, spec: {ports: [{port: 81}]}}
		apply: {apiVersion: v1, kind: Endpoints, metadata: {name: by-hand}, \
		  subsets: [{addresses: [{ip: 10.244.0.2}], ports: [{port: 8080}]}]}
		apply: {apiVersion: v1, kind: Service, metadata: {name: sliced}, spec: {ports: [{port: 82}]}}
		apply: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: s, labels: {kubernetes.io/service-name: sliced}}, \
		  addressType: IPv4, endpoints: [{addresses: [10.244.0.2]}], ports: [{port: 8080}]}
		get http://web:8080/ => no such host
		get http://nobody.peers:8080/ => no such host
		get-within 5s http://front:81/ => deadline exceeded|Timeout
		get-api pods/web/proxy/ => ^200 hello
		get-api pods/https:web:8080/proxy/ => ^200 hello
		get-api services/front:http/proxy/ => ^200 hello
		get-api services/front:80/proxy => ^200 hello
		get-api services/front:81/proxy/ => ^503 .*no service port 81
		get-api pods/nobody/proxy/ => ^404 .*not found
	`
	for _, host := range []string{
		"10.244.0.2:8080", "10-244-0-2.podsim.pod:8080", "10-244-0-2.podsim.pod.cluster.local:8080", "w.peers:8080", "peers:8080",
		"w.peers.podsim.svc.cluster.local:8080", "10-244-0-2.front.podsim.svc:8080", "10.96.0.50:80", "front:80", "FRONT.podsim:80",
		"front.podsim.svc:80", "front.podsim.svc.cluster.local.:80", "front.default.svc:80", "other:80", "by-hand:81", "sliced:82",
	} {
		lines += "get http://" + host + "/ => ^hello <nil>\nget https://" + host + "/ => ^hello <nil>\n"
	}
	bothWays(t, hello, lines, func(t *testing.T, result *scenarios.Result) {
		if got := refusals(result); len(got) != 2 || !strings.HasSuffix(got[0], "could not connect to web:8080") ||
			got[1] != "the controller could not connect to port 81, which Service/front does not have" {
			t.Errorf("the refusals are %q", got)
		}
	})
}

func TestAProgramLooksNamesUp(t *testing.T) {
	newDialogue(t, false, hello, web+`
		apply: {apiVersion: v1, kind: Service, metadata: {name: other}, spec: {type: ExternalName, \
		  externalName: front.podsim.svc.cluster.local}}
		apply: {apiVersion: v1, kind: Service, metadata: {name: early}, spec: {clusterIP: None, selector: {app: web}, \
		  publishNotReadyAddresses: true}}
		look-up host front => ^\[10.96.0.50\] <nil>
		look-up ip peers.podsim => ^\[10.244.0.2\] <nil>
		look-up host kubernetes.default.svc => ^\[10.96.0.1\] <nil>
		look-up service peers => ^w.peers.podsim.svc.cluster.local.:8080 <nil>
		look-up service front => ^front.podsim.svc.cluster.local.:80 <nil>
		look-up alias other => ^front.podsim.svc.cluster.local. <nil>
		look-up name 10.96.0.50 => ^\[front.podsim.svc.cluster.local.\] <nil>
		probe: {readiness: false}
		look-up host peers => no such host
		look-up host w.peers => no such host
		look-up host early => ^\[10.244.0.2\] <nil>
	`).playTwice(t)
}

func TestWhatComesBackFollowsThePod(t *testing.T) {
	const pods = `[{containers: {app: {answers: [{http: {port: 8080, path: /}, body: hello},
  {http: {port: 8080, path: /slow}, takes: 1h}]}}}]`
	bothWays(t, pods, web+`
		probe: {readiness: false}
		get http://front/ => connection refused
		get-api services/front:http/proxy/ => ^503 .*no endpoints available
		get http://10.244.0.2:8080/ => ^hello
		probe: {readiness: true}
		get http://front/ => ^hello

		node: down
		expect: {object: Pod/web, conditions: {Ready: True}}
		get-within 2s http://front/ => deadline exceeded|Timeout
		get-within 2s http://front/ => deadline exceeded|Timeout
		get-api pods/web/proxy/ => ^503 .*error trying to reach service
		node: up
		wait: 20s
		get http://front/ => ^hello

		node: stopRuntime
		exit: {code: 1}
		expect: {object: Pod/web, conditions: {Ready: True}}
		get http://front/ => connection refused
		node: startRuntime
		expect: {object: Pod/web, match: {status: {containerStatuses: [{name: app, restartCount: 1, ready: true}]}}}

		apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: slow}, data: {do: "get http://front/slow"}}
		wait: 1m
		kill: {}
		expect: {object: ConfigMap/slow, cel: "object.data.did.contains('EOF')", within: 1s}

		delete: {object: Pod/web}
		expect: {object: Pod/web, absent: true}
		get http://10.244.0.2:8080/ => i/o timeout|connection timed out
		get http://front/ => connection refused
	`, wantRefusals())
}

func TestAServiceSpreadsConnectionsOverItsReadyPods(t *testing.T) {
	const pods = `
  - {match: {name: web}, containers: {app: {answers: [{http: {port: 8080}, body: first, headers: {Connection: close}}]}}}
  - {containers: {app: {answers: [{http: {port: 8080}, body: second, headers: {Connection: close}}]}}}`
	const second = `
		apply: {apiVersion: v1, kind: Pod, metadata: {name: b, labels: {app: web}}, \
		  spec: {containers: [{name: app, image: app, ports: [{name: http, containerPort: 8080}]}]}}
		expect: {object: Pod/b, conditions: {Ready: True}}
	`
	d := newDialogue(t, true, pods, web+second+strings.Repeat("get http://front/ => first|second\n", 12)+
		"probe: {pod: web, readiness: false}\n"+strings.Repeat("get http://front/ => second\n", 8))
	text := string(stored(t, d.playTwice(t)))
	if first, second := strings.Count(text, `"did":"first`), strings.Count(text, `"did":"second`); first == 0 || second <= 8 {
		t.Errorf("the pods got %d and %d calls", first, second)
	}
}

func TestAnswersChangeOverAContainersLife(t *testing.T) {
	const pods = `[{containers: {app: {answers: [
	  {http: {port: 9000}, from: 1m, body: open},
	  {http: {port: 8080, method: POST, path: /jobs, body: "*urgent*"}, status: 202, as: submitted},
	  {http: {port: 8080, query: {view: "l*"}}, times: 1, body: long},
	  {http: {port: 8080, path: /jobs/*}, since: submitted, until: 30s, body: running},
	  {http: {port: 8080, path: /jobs/*}, since: submitted, body: done},
	  {http: {port: 8080}, status: 404, body: unknown}]}}}]`
	newDialogue(t, true, strings.ReplaceAll(pods, "\t", ""), web+`
		get http://peers:9000/ => connection refused
		wait: 1m
		get http://peers:9000/ => ^open
		get http://front/jobs/a/b?view=long => ^long
		get http://front/jobs/a/b?view=long => ^unknown
		post http://front/jobs idle => ^404 unknown
		post http://front/jobs very urgent => ^202
		get http://front/jobs/a/b => ^running
		wait: 30s
		get http://front/jobs/a/b => ^done
		kill: {}
		wait: 30s
		get http://front/jobs/a/b => ^unknown
		get http://front/jobs/a/b?view=long => ^long
	`).playTwice(t)
}

func TestAScenariosAnswersComeBeforeTheTargetsAndKeepThem(t *testing.T) {
	const pods = `[{containers: {app: {answers: [{http: {port: 8080}, body: target}]}}}]`
	d := newDialogue(t, true, pods, web+"get http://front/ => ^scenario\nget http://front/ => ^target")
	d.Pods = newDialogue(t, true, `[{images: {app: {answers: [{http: {port: 8080}, times: 1, body: scenario}]}}}]`, "wait: 1s").Target.Pods
	d.play(t, nil)
}

func TestAnUnscriptedCallIsShownOnceWithAnEntryThatAnswersIt(t *testing.T) {
	const calls = web + `
		apply: {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {token: open-sesame}}
		get http://front/a[1]/open-sesame?b=c => %[1]s
		get https://front:80/a[1]/open-sesame => %[1]s
	`
	const entry = `{http: {port: 8080, method: GET, path: "/a\\[1]/*"}, status: 200}`
	bothWays(t, "[]", fmt.Sprintf(calls, "reset by peer"), func(t *testing.T, result *scenarios.Result) {
		wantRefusals("container app needs the answer "+entry)(t, result)
		mustContain(t, result.String(), entry)
	})
	bothWays(t, "[{containers: {app: {answers: ["+entry+"]}}}]", fmt.Sprintf(calls, "^ <nil>"), wantRefusals())

	// However long ago it was.
	d := newDialogue(t, true, "[]", fmt.Sprintf(calls, "reset")+strings.Repeat("wait: 1s\n", 30)+"expect: {object: Pod/web, phase: Failed}")
	mustContain(t, scenarios.Run(t.Context(), d.Scenario, scenarios.RunOptions{}).Report(""), entry)
}

func TestAnotherProtocolNeedsAHandler(t *testing.T) {
	const needs = "container app needs a Handler with Conn for port %d, since the controller sent no HTTP/1 there"
	result := newDialogue(t, true, hello, web+`
		say peers:3306 => reset by peer
		say peers:6379 *1 => reset by peer
		say peers:8080 *1 => reset by peer
		say peers:9090 PRI * HTTP/2.0||SM|| => reset by peer
	`).playTwice(t)
	wantRefusals(fmt.Sprintf(needs, 3306), fmt.Sprintf(needs, 6379), fmt.Sprintf(needs, 8080), fmt.Sprintf(needs, 9090))(t, result)
}

func TestAPodShowsTheCertificateThatItMounts(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{DNSNames: []string{"front"}, NotBefore: time.Unix(0, 0), NotAfter: time.Now()}
	signed, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyPEM, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	if err := errors.Join(signErr, keyErr); err != nil {
		t.Fatal(err)
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	mounting := fmt.Sprintf("apply: {apiVersion: v1, kind: Secret, metadata: {name: s}, data: {tls.crt: %s, tls.key: %s}}",
		base64.StdEncoding.EncodeToString(certificate), base64.StdEncoding.EncodeToString(keyPEM)) +
		strings.Replace(web, "hostname: w,", "volumes: [{name: v, secret: {secretName: s}}],", 1)
	bothWays(t, hello, mounting+"get https://front:80/ => unknown authority",
		wantRefusals("the controller did not accept the certificate of container app on port 8080: tls: bad certificate"))

	trusting := newDialogue(t, false, hello, mounting+"get https://front:80/ => ^hello")
	process := &trusting.Target.Controller.Processes[0]
	process.Files, process.Env = map[string]string{"ca": string(certificate)}, map[string]string{"SSL_CERT_FILE": "${file.ca}"}
	trusting.playTwice(t)
}

func TestAStepFailsAnswers(t *testing.T) {
	bothWays(t, hello, web+`
		answer: {times: 2}
		get http://front/ => ^injected by podsim
		get-api pods/web/proxy/ => ^500 injected by podsim
		get http://front/ => ^hello
		answer: {pod: web, container: app, port: 8080, fault: refused}
		get http://front/ => connection refused
		get http://front/ => connection refused
		clear
		answer: {path: /, fault: reset, times: 1}
		get http://front/ => reset by peer
		answer: hang
		get-within 20s http://front/ => deadline exceeded|Timeout
		clear
		get http://front/ => ^hello
	`, func(t *testing.T, result *scenarios.Result) {
		mustContain(t, string(stored(t, result)), `"kind":"answer/hang","object":"Pod/web"`, `"IMPAIRED"`, `"RESTORED"`)
	})
	for _, other := range []string{"{port: 8081}", "{path: /other}", "{container: other}", "{exec: '*'}", "{host: '*'}"} {
		d := newDialogue(t, true, hello, web+"answer: "+other+"\nget http://front/ => ^hello")
		mustContain(t, scenarios.Run(t.Context(), d.Scenario, scenarios.RunOptions{}).Report(""), "never fired", "no matching call")
	}
}

func TestACallWithNoTimeOutIsFoundHungThoughTheFaultIsLifted(t *testing.T) {
	const steps = web + `
		answer: {fault: hang, times: 1}
		apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {do: "get%s http://front/"}}
		wait: 1s
	`
	for _, inProcess := range []bool{false, true} {
		for limit, hangs := range map[string]bool{"": true, "-within 5m": false} {
			d := newDialogue(t, inProcess, hello, fmt.Sprintf(steps, limit)+"expect: {object: ConfigMap/a}")
			d.Settle = new(time.Minute)
			result := scenarios.Run(t.Context(), d.Scenario, scenarios.RunOptions{})
			if hangs {
				mustContain(t, result.Report(""), `"no-hang" is broken`)
			} else if answer, _ := did(t, mustPass(t, result)); !strings.Contains(answer, "exceeded") {
				t.Errorf("got %s", answer)
			}
		}
	}
}

func TestACallThatHangsOutsideAReconcileDoesNotExcuseDeadlinesForEver(t *testing.T) {
	d := newDialogue(t, true, hello, web+`
		answer: {fault: hang, times: 1}
		get-aside http://front/ => begun
		wait: 15m
		create: {data: {late: "yes"}}
		wait: 5m
		delete: {object: ConfigMap/subject}
	`)
	d.Target.Rules.Invariants = []properties.Invariant{
		{Name: "prompt", Within: time.Minute, Eventually: properties.MustCEL("!has(object.data.late)")},
	}
	mustContain(t, onMemory(t, d.Scenario).Report(""), `"prompt" is broken`)
}

func TestCallsPassUnderWholeReconciles(t *testing.T) {
	d := newDialogue(t, true, hello, web+"get https://front:80/ => ^hello\nanswer: hang\nget-within 5s http://front/ => exceeded")
	d.Target.Controller.WholeReconciles = true
	d.playTwice(t)
}

func TestPodsAnswerOnEnvtest(t *testing.T) {
	envtest := sim.Envtest(sim.EnvtestOptions{})
	defer envtest.Close()
	// Through the proxy, a process sees only that its call has failed.
	for inProcess, failures := range map[bool][]any{true: {"no such host", "connection refused"}, false: {"EOF", "Bad Gateway"}} {
		d := newDialogue(t, inProcess, hello, strings.Replace(web, "clusterIP: 10.96.0.50, ", "", 1)+fmt.Sprintf(`
			get http://front/ => ^hello
			get https://w.peers:8080/ => ^hello
			get-api services/front:http/proxy/ => ^200 hello
			get http://registry.invalid/ => %s
			answer: {fault: refused, times: 1}
			get https://front:80/ => %s
		`, failures...))
		d.Settle = new(time.Duration(0))
		result := d.play(t, envtest)
		wantRefusals("the controller could not connect to registry.invalid:80")(t, result)
		mustContain(t, result.String(), "registry.invalid:80")
	}
}

func TestTheAPIsProxiesNeedTheirRule(t *testing.T) {
	rights := filepath.Join(t.TempDir(), "rights.yaml")
	writeFile(t, rights, `
apiVersion: v1
kind: ServiceAccount
metadata: {name: manager, namespace: operators}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: manager}
rules: [{apiGroups: [""], resources: [configmaps, pods/proxy], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: manager}
subjects: [{kind: ServiceAccount, name: manager, namespace: operators}]
`)
	newDialogue(t, true, hello+"\nserviceAccount: operators/manager\nsetup: ["+rights+"]", web+`
		get-api pods/web/proxy/ => ^200 hello
		get-api services/front:http/proxy/ => ^403 .*services/proxy
		get http://front/ => no such host
		get http://front.podsim/ => ^hello
	`).play(t, nil)
}

func TestMistakesInAnswersAreRefused(t *testing.T) {
	for answer, want := range map[string]string{
		`{status: 200}`:                                     `needs an "http" or an "exec"`,
		`{http: {port: 1}, exec: a}`:                        `"http" and "exec" contradict`,
		`{http: {path: /}}`:                                 `needs a "port"`,
		`{http: {port: 70000}}`:                             "a port is at most 65535",
		`{http: {port: 1, method: get}}`:                    "in capitals",
		`{http: {port: 1, path: status}}`:                   "begins with a slash",
		`{http: {port: 1, path: "/a?b=c"}}`:                 "without its query",
		`{http: {port: 1, path: "/["}}`:                     "not a valid glob",
		`{http: {port: 1, query: {a: "["}}}`:                "not a valid glob",
		`{http: {port: 1}, status: 99}`:                     "a status is from 200 to 599",
		`{http: {port: 1}, status: 204, body: a}`:           "has no body",
		`{http: {port: 1}, headers: {"a b": c}}`:            "no valid header",
		`{http: {port: 1}, headers: {content-length: "1"}}`: "follows from the body",
		`{http: {port: 1}, stdout: a}`:                      `"stdout" belongs to an answer with "exec"`,
		`{exec: a, body: b}`:                                `"body" belongs to an answer with "http"`,
		`{exec: a, exit: 256}`:                              "at most 255",
		`{exec: a, times: -1}`:                              "negative",
		`{exec: a, from: 2s, until: 1s}`:                    `"until" must be later`,
		`{exec: a, as: begun}, {exec: b, since: begn}`:      `did you mean "begun"`,
		`{exec: a, as: begun, since: begun}`:                "never comes",
	} {
		_, err := scenarios.Loader{}.Load(writeScenario(t, oneProbe+"\npods: [{containers: {app: {answers: ["+answer+"]}}}]", "wait: 1s"))
		mustContain(t, fmt.Sprint(err), "target.yaml:5", want)
	}
	load(t, `[{name: probe, go: PROGRAMS/probe, env: {HTTP_PROXY: "", HTTPS_PROXY: ""}}]`, "wait: 1s") // as the manual advises
	for step, want := range map[string]string{
		`{host: a, pod: b}`: "contradict", `{exec: a, port: 1}`: "contradict", `{fault: refused, path: /}`: "contradict",
		`{fault: hagn}`: `did you mean "hang"`, `{path: a}`: "begins with a slash",
	} {
		_, err := scenarios.Loader{}.Load(writeScenario(t, oneProbe, "answer: "+step))
		mustContain(t, fmt.Sprint(err), "scenario.yaml:5", want)
	}
}
