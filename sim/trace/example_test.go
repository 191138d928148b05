package trace_test

import (
	"fmt"
	"strings"

	"github.com/podsim/podsim/sim/trace"
)

func ExampleRead() {
	stored, err := trace.Read("run.jsonl", strings.NewReader(`{"version":1,"seed":7,"backend":"memory","scenario":"oom"}
{"t":1,"type":"ADDED","actor":"controller","object":`+
		`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","uid":"1"},"status":{"phase":"Pending"}}}
{"t":2.5,"type":"FAULT","fault":{"kind":"oomKill"}}
{"t":4,"type":"MODIFIED","actor":"kubelet","object":`+
		`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","uid":"1"},"status":{"phase":"Failed"}}}`))
	if err != nil {
		panic(err)
	}
	for _, entry := range stored.Entries {
		if entry.Object != nil {
			fmt.Println(entry.At, entry.Actor, entry.Object, entry.Object.Pod().Status.Phase)
		}
	}
	// Output:
	// 1s controller Pod/p Pending
	// 4s kubelet Pod/p Failed
}
