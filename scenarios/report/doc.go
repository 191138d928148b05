// Package report writes the results of scenarios as JUnit XML, JSON and HTML. The text report is a method of the result.
//
// # After the runs
//
// A [Report] holds results, and optionally a function that gives the command which replays one:
//
//	r := report.Report{Results: results}
//	fmt.Println(r.Summary()) // 24 passed, 1 failed
//
// [Report.WriteJUnit] is for CI, and [Report.WriteJSON] for scripts. [Report.WriteHTML] fills a folder with an index
// and a page for each scenario, which draws its timeline and shows what each write changed.
//
// # During the runs
//
// A result holds its whole trace. For many scenarios use a [Digest], which writes the same reports but keeps no trace:
// call [Digest.Record] as each scenario ends. One that never does is reported as not run.
package report
