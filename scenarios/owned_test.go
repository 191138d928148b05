package scenarios_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

const deploymentHead = `apiVersion: podsim/v1
kind: Target
sample:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: d}
  spec: {selector: {matchLabels: {app: d}}, template: {metadata: {labels: {app: d}}, spec: {containers: [{name: app, image: app}]}}}
`

func TestChecksSeeEachChangeToWhatIsOwned(t *testing.T) {
	const (
		up = "create: {}\nexpect: {match: {status: {readyReplicas: 1}}}\nwait: 1m\n"
		// Neither the Deployment nor a pod changes with these.
		blink = "patch: {object: ReplicaSet, merge: {metadata: {labels: {lit: up}}}}\n" +
			"patch: {object: ReplicaSet, merge: {metadata: {labels: {lit: null}}}}\n"
		lit = "owned.ofKind('ReplicaSet').exists(r, 'lit' in r.metadata.labels)"
	)
	plain := mustLoadTarget(t, deploymentHead)
	with := func(rule string) *scenarios.Target {
		return mustLoadTarget(t, deploymentHead+"invariants: [{name: dark, "+rule+"}]")
	}
	light, _, _ := strings.Cut(blink, "\n")
	checkAll(t, []runCase{
		{name: "by kind", target: plain, steps: up + `expect: {cel: "owned.map(o, o.kind) == ['ReplicaSet', 'Pod'] && ` +
			`owned.ofKind('Pod') == pods && size(owned.ofKind('ReplicaSet.apps')) == 1 && ` +
			`size(owned.ofKind('ReplicaSet.extensions')) == 0"}`},
		{name: "what has gone", target: plain, steps: up + "delete: {object: ReplicaSet}\n" +
			`expect: {cel: "size(owned.ofKind('ReplicaSet')) == 1 && size(allOwned.ofKind('ReplicaSet')) == 2"}`},
		{name: "never, later", target: plain, steps: `never: {cel: "` + lit + "\"}\n" + up + blink, want: scenarios.Failed, line: 4},
		{name: "never, earlier", target: plain, steps: up + blink + `never: {cel: "` + lit + `"}`, want: scenarios.Failed, line: 9},
		{name: "never, of any", target: plain, steps: up + blink + `never: {object: Deployment, cel: "` + lit + `"}`,
			want: scenarios.Failed},
		{name: "never, undisturbed", target: plain, steps: up + `never: {cel: "` + lit + `"}`},
		{name: "always", target: with(`always: "!` + lit + `"`), steps: up + blink,
			want: scenarios.Failed, says: "owning 1 Pod, 1 ReplicaSet"},
		{name: "eventually", target: with(`eventually: "!` + lit + `"`), steps: up + light, want: scenarios.Failed, says: "dark"},
		{name: "eventually, in the end", target: with(`eventually: "!` + lit + `"`), steps: up + blink},
		{name: "within", target: with(`within: 5s, eventually: "!` + lit + `"`),
			steps: up + strings.Replace(blink, "\n", "\nwait: 9s\n", 1),
			want:  scenarios.Failed, says: "without disturbance"},
	})
}

func TestMistakesAboutWhatIsOwned(t *testing.T) {
	for cel, want := range map[string]string{
		"size(owned.ofKind('Servce')) > 0":                                   `unknown kind "Servce"; did you mean "Service"?`,
		"size(allOwned.ofKind('gadget')) > 0":                                `did you mean "Gadget"?`,
		"size(owned.ofKind('Certificate0000')) > 0":                          `unknown kind`,
		"size(owned.ofKind('Job.bach')) > 0":                                 `the group "bach" has no Job; did you mean "batch"?`,
		"owned.exists(o, o.kind in ['Job', 'Secrt'])":                        `did you mean "Secret"?`,
		"owned.exists(o, o.kind == 'Job.batch')":                             `unknown kind "Job.batch"`,
		"owned.ofKind('Job')[0].status.faild > 0":                            `a Job has no field status.faild`,
		"owned.ofKind('Job').exists(j, j.spec.suspend == 'true')":            `is true or false, and never text`,
		"owned.exists(o, o.kind == 'Job' && o.spec.replicas > 0)":            `a Job has no field spec.replicas`,
		"owned.all(o, 'Job' != o.kind || has(o.spec.replicas))":              `a Job has no field spec.replicas`,
		"owned.exists(o, o.kind == 'Job' ? has(o.spec.replicas) : false)":    `a Job has no field spec.replicas`,
		"owned.filter(o, o.kind == 'Gadget').exists(g, has(g.spec.vresion))": `did you mean "version"?`,
		"owned.exists(o, has(o.metadata.lables))":                            `an object has no field metadata.lables; did you`,
		"owned.exists(o, o.staus.phase == 'Up')":                             `no kind has the field staus`,

		"owned.exists(o, o.kind == 'Job' && has(o.spec.suspend) || o.kind == 'Service' && has(o.spec.ports))": "",
		"owned.exists(o, o.kind != 'Job' && has(o.spec.replicas))":                                            "",
		"owned.exists(o, o.kind == 'Job' || has(o.spec.replicas))":                                            "",
		"owned.exists(o, o.kind == 'Job' ? false : has(o.spec.replicas))":                                     "",
		"owned.exists(o, o.metadata.ownerReferences.exists(r, r.kind == 'Foreign' && r.name == 'a'))":         "",
		"size(owned.ofKind(object.spec.version)) > 0":                                                         "",
	} {
		err := loadGadgetStep(t, `never: {cel: "`+cel+`"}`)
		got := fmt.Sprint(err)
		if want == "" && err != nil ||
			want != "" && (!strings.HasPrefix(got, "s.yaml:5: ") || !strings.Contains(got, want) || strings.Contains(got, "\n")) {
			t.Errorf("%s\n got %s\nwant %s", cel, got, want)
		}
	}
	const foreign = "invariants: [{name: a, always: \"owned.ofKind('Foreign').all(f, f.spec.any)\"}]\n"
	for text, want := range map[string]string{
		foreign:                       `t.yaml:5: unknown kind "Foreign"; a target names its CRD in "crds"`,
		foreign + "waive: [spelling]": "<nil>",
		"phase: string(size(owned))":  "t.yaml:5: CEL \"string(size(owned))\": a phase follows from the object alone",
	} {
		if _, err := loadTarget(gadgetHead + text); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

// createWithDependent returns steps that create the subject, and an object with some fields that it owns.
func createWithDependent(t *testing.T, target *scenarios.Target, fields string) string {
	t.Helper()
	created := scenarios.Run(t.Context(), script(t, target, "create: {}", ""), scenarios.RunOptions{})
	for _, entry := range created.Trace.Entries {
		if entry.Object != nil && entry.Object.GroupKind() == target.Kind() { // a seed gives the same UID again
			return "create: {}\napply: {apiVersion: v1, " + fields + ", metadata: {name: dependent, ownerReferences: " +
				fmt.Sprintf("[{apiVersion: apps/v1, kind: Deployment, name: d, uid: %s}]}}\n", entry.Object.Meta().UID)
		}
	}
	t.Fatal(created)
	return ""
}

const secretFields = "kind: Secret, stringData: {pin: CANARY}"

func TestAnExpectationWaitsAndHoldsOnWhatIsOwned(t *testing.T) {
	target := mustLoadTarget(t, deploymentHead)
	// The Deployment does not change when this pod ends.
	steps := createWithDependent(t, target, "kind: Pod, spec: {restartPolicy: Never, containers: [{name: short, image: short}]}")
	const (
		ends  = "pods: [{match: {name: dependent}, containers: {short: {runs: [{after: 40s}]}}}]"
		ended = "owned.ofKind('Pod').exists(p, p.status.phase == 'Succeeded')"
	)
	checkAll(t, []runCase{
		{name: "waits", target: target, more: ends, steps: steps + `expect: {cel: "` + ended + `"}`},
		{name: "for", target: target, more: ends, steps: steps + `expect: {cel: "!` + ended + `", for: 1m}`,
			want: scenarios.Failed, says: "for only 4"},
		{name: "a misspelt name", target: target, want: scenarios.Failed, says: `did you mean "dependent"?`,
			steps: steps + `never: {cel: "owned.ofKind('Pod').exists(p, p.metadata.name == 'depnedent')"}`},
	})
}

func TestTheValuesOfAnOwnedSecretAreJudgedAndNotShown(t *testing.T) {
	const encoded = "Q0FOQVJZ"
	target := mustLoadTarget(t, deploymentHead)
	steps := createWithDependent(t, target, secretFields)
	for _, secrets := range []string{"owned.ofKind('Secret')", "allOwned.filter(o, has(o.data))"} {
		holds := fmt.Sprintf(`{cel: "%s.exists(s, s.data.pin == '%s')"}`, secrets, encoded)
		result := scenarios.Run(t.Context(), script(t, target, steps+"never: "+holds, ""), scenarios.RunOptions{})
		if shown := everythingShown(t, result); result.Verdict != scenarios.Failed || strings.Contains(shown, encoded) {
			t.Errorf("%s:\n%s", secrets, result.Report(""))
		}
	}
}

func TestAStoredTraceIsNotJudgedByTheDataThatItLacks(t *testing.T) {
	plain := mustLoadTarget(t, deploymentHead)
	result := scenarios.Run(t.Context(), script(t, plain, createWithDependent(t, plain, secretFields), ""), scenarios.RunOptions{})
	read, err := trace.Read("t", bytes.NewReader(stored(t, result)))
	if err != nil {
		t.Fatal(err)
	}
	for rule, want := range map[string][2]string{ // as it ran, and as it is stored
		"owned.ofKind('Secret').all(s, has(s.data))":                  {"holds", "mistake"},
		"owned.ofKind('Secret').all(s, !has(s.data))":                 {"broken", "mistake"},
		"allOwned.all(s, s.?data.?pin.orValue('') == '')":             {"broken", "mistake"},
		"owned.ofKind('Secret').all(s, 'pin' in s['data'])":           {"holds", "mistake"},
		"size(owned) == 0 || !has(owned[size(owned) - 1].data)":       {"broken", "mistake"},
		"owned.ofKind('Secret').all(s, s.type == 'Opaque')":           {"holds", "holds"},
		"owned.ofKind('Secret').all(s, s.metadata.name == 'another')": {"broken", "broken"},
	} {
		target := mustLoadTarget(t, deploymentHead+`invariants: [{name: a, always: "`+rule+`"}]`)
		for i, judged := range []*trace.Trace{result.Trace, read} {
			got := "holds"
			for _, v := range target.Judge(judged) {
				got = map[bool]string{true: "mistake", false: "broken"}[v.Mistake && strings.Contains(v.Detail, "stored trace")]
			}
			if got != want[i] {
				t.Errorf("%s, on trace %d: %s, want %s", rule, i, got, want[i])
			}
		}
	}
}
