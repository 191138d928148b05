package properties_test

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

func ExampleViolations() {
	const backup = `"apiVersion":"a.test/v1","kind":"Backup","metadata":{"name":"b","uid":"1"}`
	stored, err := trace.Read("run.jsonl", strings.NewReader(`{"version":1}
{"t":1,"type":"ADDED","actor":"controller","object":{`+backup+`,"status":{"phase":"Failed"}}}
{"t":2,"type":"MODIFIED","actor":"controller","object":{`+backup+`,"status":{"phase":"Running"}}}`))
	if err != nil {
		panic(err)
	}
	rules := properties.Rules{
		Terminal: []string{"Failed", "Succeeded"},
		Invariants: []properties.Invariant{
			{Name: "one-pod", Guarantee: "A backup has at most one pod.", Always: properties.MustCEL("size(pods) <= 1")},
		},
	}
	for _, violation := range properties.Violations(rules, schema.GroupKind{Group: "a.test", Kind: "Backup"}, stored) {
		fmt.Println(violation)
	}
	// Output: terminal-is-final: it went from Failed to Running (controller wrote Backup/b at 2s)
}
