package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/report"
	"github.com/podsim/podsim/sim/trace"
)

func (a *app) checkCommand() *cobra.Command {
	var target string
	var out outputs
	cmd := &cobra.Command{
		Use:     "check TRACE",
		Short:   "Judge a stored trace again",
		Long:    "Judge a stored trace against a target's invariants, and report every one that it breaks.",
		Example: "  podsim run oom.yaml --trace oom.jsonl\n  podsim check oom.jsonl --target podsim/target.yaml",
		Args:    cobra.ExactArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.check(args[0], target, &out) },
	}
	addTargetFlag(cmd, &target, "whose invariants to check, if not the trace's own built-in target's")
	out.addFlags(cmd.Flags())
	return cmd
}

func (a *app) check(file, targetName string, out *outputs) error {
	recorded, err := readTrace(file)
	if err != nil {
		return err
	}
	if targetName == "" && builtInTargets()[recorded.Header.Target] == nil {
		return fmt.Errorf("%s: the trace is not of a built-in target; give its Target file with --target", file)
	}
	target, err := findTarget(cmp.Or(targetName, recorded.Header.Target))
	if err != nil {
		return err
	}
	kind := target.Kind().Kind
	isSubject := func(e trace.Entry) bool { return e.Object != nil && e.Object.GroupVersionKind().Kind == kind }
	if kind != "" && !slices.ContainsFunc(recorded.Entries, isSubject) {
		return fmt.Errorf("%s: the trace has no %s for the target %q to judge", file, kind, target.Name)
	}
	results, err := judgeTrace(file, recorded, target)
	if err != nil {
		return err
	}
	for _, result := range results.Results {
		a.printResult(result, "")
	}
	if !slices.ContainsFunc(recorded.Entries, func(e trace.Entry) bool { return e.Type == trace.Settled }) {
		a.printf("The run did not get to settle, so what must hold eventually was not judged.\n")
	}
	if err := out.prepare(); err != nil {
		return err
	}
	if err := out.write(results); err != nil || results.Count(scenarios.Failed) == 0 {
		return err
	}
	return errFailed
}

func readTrace(name string) (*trace.Trace, error) {
	file, err := os.Open(name) //nolint:gosec // the user names it
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return trace.Read(name, file)
}

// judgeTrace returns a failed result for each violation, or one that passed.
func judgeTrace(file string, recorded *trace.Trace, target *scenarios.Target) (_ report.Report, err error) {
	// Invariants trust objects to fit their Go types, as a server's do. Those in a file may not.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: the target %q cannot judge it: %v", file, target.Name, cause)
		}
	}()
	s := &scenarios.Scenario{Name: cmp.Or(recorded.Header.Scenario, file), Target: target, Pos: scenarios.Pos{File: file}}
	passed := scenarios.Result{Scenario: s, Verdict: scenarios.Passed, Trace: recorded}
	if n := len(recorded.Entries); n > 0 {
		passed.Simulated = recorded.Entries[n-1].At
	}
	var results []*scenarios.Result
	for _, v := range target.Judge(recorded) {
		failed := passed
		failed.Verdict = scenarios.Failed
		// The header is the first line.
		failed.Failure = &scenarios.Failure{Pos: scenarios.Pos{File: file, Line: v.Index + 2}, Summary: v.Error(), Violation: v, Index: v.Index}
		results = append(results, &failed)
	}
	if results == nil {
		results = append(results, &passed)
	}
	return report.Report{Results: results}, nil
}
