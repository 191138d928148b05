// Package scenarios runs scripted faults against a controller. A test needs only package podsimtest; this one is for
// programs that load, build or run scenarios themselves.
//
// # Targets
//
// A [Target] is what is under test and what must hold of it: the controller, its CRDs, a sample object and the rules.
// Write one in Go, or read a file with [LoadTarget]. It may offer options ([Param]), things that a user does to a subject
// ([Action]), and hints for generated runs ([Exploration]).
//
// # Scenarios
//
// A [Scenario] is a list of steps. [Load] reads them from YAML, and a [Loader] also gives them their targets. In Go, each
// [Step] has one field set:
//
//	scenario := &scenarios.Scenario{Target: target, Steps: []scenarios.Step{
//		{Create: &scenarios.Fields{}},
//		{Exit: &scenarios.Exit{Code: 137}},
//		{Expect: &scenarios.Expect{Predicate: scenarios.Predicate{Phase: "Failed"}}},
//	}}
//
// Steps act on objects ([Apply], [Patch], [Delete], [Do]), on pods and nodes ([Exit], [Kill], [Probe], [Evict], [Node]),
// or on the controller (the faults of package sim). [Expect] and [Predicate] say what must be seen. A [Selector] picks
// the object, and may be left out where there is only one.
//
// # Running
//
// [Run] plays a scenario on the backend in its [RunOptions], which is memory by default. The [Result] has a [Verdict],
// the whole trace and, unless it passed, a [Failure]. Its Report method explains that to people:
//
//	result := scenarios.Run(ctx, scenario, scenarios.RunOptions{})
//	fmt.Print(result.Report(""))
//
// Package explore generates scenarios, package report writes results as JUnit, JSON and HTML, and package matchers
// has Gomega matchers for them.
package scenarios
