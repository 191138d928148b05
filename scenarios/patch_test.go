package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/scenarios"
)

func TestJSONPatch(t *testing.T) {
	pod, task := barePod("p", "Always", "app", "proxy"), onepod.Target(onepod.Flaws{})
	images := func(first, second string) string {
		return "expect: {match: {spec: {containers: [{name: app, image: '" + first + "'}, {name: proxy, image: '" + second + "'}]}}}\n"
	}
	checkAll(t, []runCase{
		{
			name: "one item of a list",
			steps: pod + "patch: {json: [{op: test, path: /spec/containers/1/name, value: proxy}, " +
				"{op: replace, path: /spec/containers/1/image, value: 'app:2'}]}\n" + images("app:1", "app:2"),
		},
		{
			name: "a key with a slash, copied and removed",
			steps: pod + "patch: {json: [{op: add, path: /metadata/labels, value: {a.test/x: b}}, " +
				"{op: copy, from: /metadata/labels/a.test~1x, path: /metadata/labels/c}, {op: remove, path: " +
				"/metadata/labels/a.test~1x}]}\n" +
				"expect: {match: {metadata: {labels: {c: b, a.test/x: null}}}}",
		},
		{
			name: "a test that fails", steps: pod + "patch: {json: [{op: test, path: /spec/containers/0/name, value: proxy}]}",
			want: scenarios.Failed, line: 5, says: "the patch does not fit Pod/p: testing value /spec/containers/0/name failed",
		},
		{
			name: "an item that is not there", steps: pod + "patch: {json: [{op: remove, path: /spec/containers/2}]}",
			want: scenarios.Failed, says: "the patch does not fit Pod/p",
		},
		{
			name: "a change that the API forbids", steps: pod + "patch: {json: [{op: remove, path: /spec/containers/1}]}",
			want: scenarios.Errored, says: "may not add or remove containers",
		},
		{
			name: "a status", target: task,
			steps: "create: {}\nexpect: {phase: Running}\ncontroller: stop\n" +
				"patch: {subresource: status, json: [{op: add, path: /status/note, value: x}]}\nexpect: {match: {status: {note: x}}}",
		},
		{
			name: "a status that is dropped", target: task,
			steps: "create: {}\nexpect: {phase: Running}\npatch: {json: [{op: add, path: /status/note, value: x}]}",
			want:  scenarios.Errored, says: `add "subresource: status"`,
		},
	})
}

func TestAWrongJSONPatchIsRefused(t *testing.T) {
	for _, c := range [][2]string{
		{`json: []`, `"patch" needs a "merge", a "strategic" or a "json" with an operation`},
		{`merge: {}, json: [{op: remove, path: /spec}]`, `"merge" and "json" contradict each other`},
		{`json: {op: remove, path: /spec}`, `"json" takes a list`},
		{`json: [{path: /spec}]`, `the operation needs an "op"`},
		{`json: [{op: repalce, path: /spec, value: 1}]`, `did you mean "replace"?`},
		{`json: [{op: add, path: /spec/version}]`, `"add" needs a "value"`},
		{`json: [{op: add, path: /spec/version, vaule: a}]`, `did you mean "value"?`},
		{`json: [{op: remove, path: /spec/version, value: a}]`, `unknown "remove" field "value"`},
		{`json: [{op: move, path: /spec/version}]`, `"move" needs a "from"`},
		{`json: [{op: remove, path: spec.version}]`, `"path" takes a JSON pointer`},
		{`json: [{op: remove, path: /spec/verison}]`, `did you mean "version"?`},
		{`json: [{op: copy, from: /spec/verison, path: /spec/version}]`, `did you mean "version"?`},
		{`json: [{op: remove, path: /status/conditions/0/reson}]`, `did you mean "reason"?`},
		{`json: [{op: remove, path: /status/conditions/Ready}]`, `status.conditions is a list, so an index from 0 comes next`},
	} {
		got := fmt.Sprint(loadGadgetStep(t, "patch: {"+c[0]+"}"))
		if !strings.HasPrefix(got, "s.yaml:5: ") || !strings.Contains(got, c[1]) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant s.yaml:5: %s", c[0], got, c[1])
		}
	}
	for _, good := range []string{
		`json: [{op: remove, path: /spec/parts/0/size}, {op: add, path: /spec/extra/any/1/thing, value: null}]`,
		`json: [{op: add, path: /status/conditions/-, value: {type: A, status: True}}], subresource: status`,
		`json: [{op: replace, path: /spec/replicas, value: 2}], subresource: scale`,
	} {
		if err := loadGadgetStep(t, "patch: {"+good+"}"); err != nil {
			t.Error(err)
		}
	}
}
