package report_test

import (
	"os"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/report"
	"github.com/podsim/podsim/sim/trace"
)

func ExampleReport_WriteJUnit() {
	results := []*scenarios.Result{
		{Scenario: &scenarios.Scenario{Name: "oom"}, Verdict: scenarios.Passed, Trace: &trace.Trace{}},
		{Scenario: &scenarios.Scenario{Name: "a < b"}, Verdict: scenarios.Skipped, Trace: &trace.Trace{},
			Failure: &scenarios.Failure{Summary: "it takes 36h"}},
	}
	if err := (report.Report{Results: results}).WriteJUnit(os.Stdout); err != nil {
		panic(err)
	}
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <testsuites tests="2" failures="0" errors="0" skipped="1" time="0.000">
	//   <testsuite name="podsim" tests="2" failures="0" errors="0" skipped="1" time="0.000">
	//     <testcase name="oom" classname="podsim" time="0.000"></testcase>
	//     <testcase name="a &lt; b" classname="podsim" time="0.000">
	//       <skipped message="it takes 36h"></skipped>
	//     </testcase>
	//   </testsuite>
	// </testsuites>
}
