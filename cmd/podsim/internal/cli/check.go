package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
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
	recorded, cut := readTrace(file)
	if cut != nil && !errors.Is(cut, trace.ErrCutShort) {
		return cut
	}
	if targetName == "" && builtInTargets()[recorded.Header.Target] == nil {
		return errors.Join(cut, fmt.Errorf("%s: the trace is not of a built-in target; give its Target file with --target", file))
	}
	target, err := findTarget(cmp.Or(targetName, recorded.Header.Target))
	if err != nil {
		return err
	}
	results, status := judgeTrace(file, recorded, target, cut)
	written, err := out.begin(slices.Repeat([]*scenarios.Scenario{results[0].Scenario}, len(results)))
	if err != nil {
		return err
	}
	for i, result := range results {
		a.printf("%s", resultText(result, ""))
		err = errors.Join(err, written.record(i, result))
	}
	return cmp.Or(errors.Join(err, written.finish()), status)
}

func readTrace(name string) (*trace.Trace, error) {
	file, err := os.Open(name) //nolint:gosec // the user names it
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return trace.Read(name, file)
}

// judgeTrace returns a result for each violation, an error's if some rules could not be judged, or else one that passed.
// The status is how the command ends: a violation stands, however little of the run the trace has.
func judgeTrace(file string, recorded *trace.Trace, target *scenarios.Target, cut error) (results []*scenarios.Result, status error) {
	s := &scenarios.Scenario{Name: cmp.Or(recorded.Header.Scenario, file), Target: target, Pos: scenarios.Pos{File: file}}
	add := func(verdict scenarios.Verdict, failure *scenarios.Failure) {
		result := &scenarios.Result{Scenario: s, Verdict: verdict, Failure: failure, Trace: recorded}
		if n := len(recorded.Entries); n > 0 {
			result.Simulated = recorded.Entries[n-1].At
		}
		results = append(results, result)
	}
	violations, unfit := violationsOf(recorded, target)
	for _, v := range violations {
		// The header is the first line.
		failure := &scenarios.Failure{Pos: scenarios.Pos{File: file, Line: v.Index + 2}, Summary: v.Error(), Index: v.Index}
		if v.Mistake {
			failure.Summary, status = "a rule of the target cannot be evaluated: "+v.Error(), errErrored
			add(scenarios.Errored, failure)
			continue
		}
		failure.Violation, status = v, cmp.Or(status, errFailed)
		add(scenarios.Failed, failure)
	}
	if unjudged := cmp.Or(cut, unsettled(recorded), unfit); unjudged != nil {
		add(scenarios.Errored, &scenarios.Failure{Pos: s.Pos, Summary: unjudged.Error()})
		status = cmp.Or(status, errErrored)
	}
	if results == nil {
		add(scenarios.Passed, nil)
	}
	return results, status
}

func violationsOf(recorded *trace.Trace, target *scenarios.Target) (_ []*properties.Violation, err error) {
	// Invariants trust objects to fit their Go types, as a server's do. Those in a file may not.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the target %q cannot judge the trace: %v", target.Name, cause)
		}
	}()
	kind := target.Kind()
	isSubject := func(e trace.Entry) bool { return e.Object != nil && e.Object.GroupKind() == kind }
	if !kind.Empty() && !slices.ContainsFunc(recorded.Entries, isSubject) {
		return nil, fmt.Errorf("the trace has no %s for the target %q to judge", kind, target.Name)
	}
	return target.Judge(recorded), nil
}

// unsettled returns an error unless the run settled after its last step. A soak settles many times.
func unsettled(recorded *trace.Trace) error {
	settled := false
	for _, entry := range recorded.Entries {
		if entry.Type == trace.StepBegan || entry.Type == trace.Settling || entry.Type == trace.Settled {
			settled = entry.Type == trace.Settled
		}
	}
	if settled {
		return nil
	}
	return fmt.Errorf("%w: it ends before the run has settled, so what must hold eventually was not judged", trace.ErrCutShort)
}
