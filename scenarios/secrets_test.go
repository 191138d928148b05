package scenarios_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/report"
)

// everythingShown returns a result's trace and all of its reports.
func everythingShown(t *testing.T, result *scenarios.Result) string {
	t.Helper()
	shown := bytes.NewBuffer(append(stored(t, result), result.Report("")...))
	all, folder := report.Report{Results: []*scenarios.Result{result}}, t.TempDir()
	for _, err := range []error{all.WriteJSON(shown), all.WriteJUnit(shown), all.WriteHTML(folder)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	pages, _ := filepath.Glob(filepath.Join(folder, "*.html"))
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		shown.Write(text)
	}
	return shown.String()
}

func TestTheValuesOfSecretsAreNotShown(t *testing.T) {
	const value = "CANARY" // six bytes, so that its base64 begins that of any longer value
	encoded := base64.StdEncoding.EncodeToString([]byte(value))
	secret := "apply: {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: " + value + "}}\n"
	pod := barePod("p", "Never", "app")
	sample := mustLoadTarget(t, "apiVersion: podsim/v1\nkind: Target\nsample: {apiVersion: v1, kind: Secret, metadata: {name: db}}\n"+
		"sticky: [{field: data}]")
	talkative := onepod.Target(onepod.Flaws{Around: func(ctx context.Context, c client.Client, reconcile reconcileFunc) (ctrl.Result,
		error) {
		var read corev1.Secret
		if c.Get(ctx, client.ObjectKey{Namespace: "podsim", Name: "db"}, &read) == nil {
			logr.FromContextOrDiscard(ctx).Info("the password is " + string(read.Data["password"]))
			if read.Labels["panic"] != "" {
				panic("bad password " + string(read.Data["password"]))
			}
		}
		return reconcile()
	}})
	for _, c := range []runCase{
		{name: "patch", steps: secret + "patch: {merge: {data: {password: ENCODEDYQ==}}}\nexpect: {absent: true}",
			says: "password: \"(secret)\""},
		{name: "bound", steps: pod + secret + "expect: {object: Secret, as: s}\n" +
			"patch: {object: s, strategic: {data: {a: ENCODEDYQ==}}}\nexpect: {absent: true}"},
		{name: "json", steps: secret + "patch: {json: [{op: add, path: /data/a, value: ENCODEDYQ==}]}\nexpect: {absent: true}",
			says: `path: /data/a, value: "(secret)"`},
		{name: "json, whole", steps: secret + "patch: {json: [{op: add, path: /data, value: {a: ENCODEDYQ==}}]}\nexpect: {absent: true}"},
		{name: "json, test", steps: secret + "patch: {json: [{op: test, path: /data/password, value: ENCODEDYQ==}]}", says: "does not fit"},
		{name: "list", steps: "apply: {kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: ENCODED}}]}\n" +
			"expect: {absent: true}"},
		{name: "last applied", steps: strings.Replace(secret, "name: db",
			"name: db, annotations: {"+corev1.LastAppliedConfigAnnotation+": CANARYa}", 1) +
			"expect: {absent: true}"},
		{name: "seen", steps: secret + "expect: {match: {data: {password: YQ==}}}", says: "data.password"},
		{name: "seen whole", steps: secret + "never: {match: {data: {}}}"},
		{name: "before the subject", steps: "never: {match: {data: {password: ENCODED}}}\n" + secret},
		{name: "cel", steps: secret + `expect: {cel: "object.data.password != 'ENCODED'"}`, says: "object.data.password"},
		{name: "cel error", steps: secret + `expect: {cel: "object.data.password + 1 == 2 || object.data.password == 'ENCODEDYQ=='"}`,
			says: "no such overload"},
		{name: "sample", target: sample, steps: "create: {data: {a: ENCODED}}\npatch: {merge: {data: {a: ENCODEDYQ==}}}",
			says: "data changed"},
		{name: "panic", target: talkative, steps: strings.Replace(secret, "name: db", "name: db, labels: {panic: now}", 1) + "create: {}",
			says: "bad password (secret)"},
		{name: "log", target: talkative, steps: secret + "create: {}\nexpect: {phase: Done}", says: "the password is (secret)"},
	} {
		result := scenarios.Run(t.Context(), script(t, c.target, strings.ReplaceAll(c.steps, "ENCODED", encoded), ""),
			scenarios.RunOptions{})
		shown := everythingShown(t, result)
		if result.Failure == nil || !strings.Contains(shown, c.says) || strings.Contains(shown, value) || strings.Contains(shown, encoded) {
			t.Errorf("%s:\n%s", c.name, result.Report(""))
		}
	}
}

func TestOtherDataIsShown(t *testing.T) {
	steps := "apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\npatch: {merge: {data: {colour: yellow}}}\n" +
		"expect: {absent: true}"
	result := scenarios.Run(t.Context(), script(t, nil, steps, ""), scenarios.RunOptions{})
	if report := result.Report(""); !strings.Contains(report, "colour: yellow") {
		t.Error(report)
	}
}

func TestAScenariosFileKeepsItsSecrets(t *testing.T) {
	s := script(t, nil, "apply: {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {pin: '1234'}}", "")
	scenarios.Run(t.Context(), s, scenarios.RunOptions{})
	file, err := s.YAML()
	if !bytes.Contains(file, []byte("1234")) || strings.Contains(fmt.Sprint(s.Steps[0]), "1234") {
		t.Errorf("the step is %s, and the file %s, %v", s.Steps[0], file, err)
	}
}

func TestADenialDoesNotShowTheSecretThatItQuotes(t *testing.T) {
	const (
		secret = "apply: {apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: Q0FOQVJZ}}"
		head   = "apply: {apiVersion: admissionregistration.k8s.io/v1, metadata: {name: a}, kind: ValidatingAdmissionPolicy"
		policy = head + ", spec: {matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], " +
			`resources: [secrets]}]}, validations: [{expression: 'false', messageExpression: "'too weak: ' + object.data.password"}]}}` +
			"\n" + head + "Binding, spec: {policyName: a, validationActions: [Deny]}}\n"
	)
	target := onepod.Target(onepod.Flaws{})
	target.Actions = mustLoadTarget(t, podHead+"actions: {rotate: ["+secret+"]}").Actions
	for _, steps := range []string{secret, "create: {}\ndo: rotate"} {
		result := scenarios.Run(t.Context(), script(t, target, policy+steps, ""), scenarios.RunOptions{})
		recorded := string(stored(t, result))
		if !strings.Contains(recorded, "too weak: (secret)") || strings.Contains(everythingShown(t, result), "Q0FOQVJZ") {
			t.Error(result.Report(""))
		}
	}
}
