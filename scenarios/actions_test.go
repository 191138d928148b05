package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podsim/podsim/scenarios"
)

func TestAnActionWithWhen(t *testing.T) {
	const steps = "steps: [{patch: {merge: {metadata: {labels: {done: it}}}}}]"
	target := mustLoadTarget(t, podHead+"actions:\n"+
		"  named: {when: \"object.spec.hostname == 'h'\", "+steps+"}\n"+
		"  running: {when: \"phase == 'Running'\", "+steps+"}\n"+
		"  broken: {when: \"1 / size(pods) == 1\", "+steps+"}\n"+
		"  any: {"+steps+"}\n")
	const done = "\nexpect: {match: {metadata: {labels: {done: it}}}, within: 0s}"
	checkAll(t, []runCase{
		{name: "fits", target: target, steps: "create: {spec: {hostname: h}}\ndo: named" + done},
		{name: "without when", target: target, steps: "create: {}\ndo: any" + done},
		{name: "comes to fit", target: target,
			steps: "create: {}\ndo: running\nnever: {phase: Pending, match: {metadata: {labels: {done: it}}}}" + done},
		{name: "its own object counts", target: target,
			steps: "create: {}\ncreate: {metadata: {name: q}, spec: {hostname: h}}\ndo: {action: named, object: Pod/q}"},
		{name: "does not fit", target: target, steps: "create: {}\ndo: named", want: scenarios.Failed, line: 5,
			says: `the action named does not apply to Pod/p: its "when" was false for 1m0s: object.spec.hostname == 'h'`},
		{name: "goes meanwhile", target: target, steps: "create: {}\nexpect: {phase: Running}\ndelete: {}\ndo: named",
			want: scenarios.Failed, says: "was deleted before the action named applied"},
		{name: "cannot be evaluated", target: target, steps: "create: {}\ndo: broken", want: scenarios.Errored, says: "division by zero"},
	})
}

func TestMistakesInAnAction(t *testing.T) {
	const head = gadgetHead + "actions:\n  a:\n    "
	for action, want := range map[string]string{
		"when: has(object.spec.vresion)\n    steps: [clear]":           `7: a Gadget has no field spec.vresion; did you mean "version"?`,
		"when: size(pods)\n    steps: [clear]":                         `7: CEL "size(pods)" gives a int, not a bool`,
		"when: ''\n    steps: [clear]":                                 `7: "when" is empty`,
		"when:\n    steps: [clear]":                                    `7: "when" has no value`,
		"when: 'true'":                                                 `6: the action needs steps`,
		"wen: 'true'\n    steps: [clear]":                              `7: unknown field "wen"; did you mean "when"?`,
		"when: 'true'\n    steps:\n    - clear\n    - do: {action: b}": `10: unknown action "b"`,
		"patch: {merge: {spec: {version: a}}}":                         `6: "a" takes a list, not a mapping`,
	} {
		_, err := loadTarget(head + action)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "t.yaml:"+want) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant t.yaml:%s", action, got, want)
		}
	}
}
