package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/internal/newfile"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kind"
	"github.com/podsim/podsim/kind/soak"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// A soakRequest is one call of the soak command.
type soakRequest struct {
	*app
	backend     *backendFlags
	target, out string
	expected    []string
	options     soak.Options
}

func (a *app) soakCommand() *cobra.Command {
	r := &soakRequest{app: a}
	cmd := &cobra.Command{
		Use:   "soak --target T --duration D",
		Short: "Keep faults coming on a live cluster, and check invariants throughout",
		Long: "Keep many objects churning under seeded, weighted faults, with calm periods in which\n" +
			"everything must converge. A violation saves its trace, the logs, and a scenario to try.",
		Example: "  podsim soak --target workspace --duration 30m\n" +
			"  podsim soak --target podsim/target.yaml --backend envtest --duration 2h --weight node=0",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return r.run(cmd.Context()) },
	}
	r.backend = addBackendFlags(cmd, "kind")
	addTargetFlag(cmd, &r.target, "what to soak")
	flags, o := cmd.Flags(), &r.options
	flags.DurationVar(&o.Duration, "duration", 0, "how long storms go on; the last calm comes on top")
	flags.Uint64Var(&o.Seed, "seed", 1, "picks the faults")
	flags.IntVar(&o.Objects, "objects", 0, "how many objects are kept alive (default: ten, or one if the target avoids create)")
	flags.IntVar(&o.Nodes, "nodes", 0, "how many nodes there are (default: two, or the target's if more)")
	flags.DurationVar(&o.Storm, "storm", soak.DefaultStorm, "the length of each storm")
	flags.DurationVar(&o.Pace, "pace", soak.DefaultPace, "the mean pause between faults")
	flags.DurationVar(&o.Calm, "calm", 0, "how long converging may take (default: the target's settle)")
	flags.StringToIntVar(&o.Weights, "weight", nil, "how often a fault is chosen, as `name=weight`; 0 turns it off")
	flags.StringToStringVar(&o.TargetOptions, "option", nil, "an option of the target, as `name=value`")
	flags.BoolVar(&o.KeepGoing, "keep-going", false, "go on after a violation, and report each symptom once")
	flags.StringArrayVar(&r.expected, "expected", nil,
		"only count violations like those that the scenarios at this `path` expect; may be repeated")
	flags.StringVar(&r.out, "out", "podsim-soak", "the `folder` in which a soak that does not pass leaves its evidence")
	_, _ = cmd.MarkFlagRequired("target"), cmd.MarkFlagRequired("duration") // fail only for an unknown flag
	return cmd
}

func (r *soakRequest) run(ctx context.Context) error {
	target, err := findTarget(r.target)
	if err != nil {
		return err
	}
	if info, err := os.Stat(r.out); err == nil && !info.IsDir() {
		return fmt.Errorf("%s: a file is there; --out takes a folder", r.out)
	}
	if len(r.expected) > 0 {
		if r.options.Expected, err = loadScenarios(r.expected, r.target); err != nil {
			return err
		}
	}
	backend, err := r.backend.open()
	if err != nil {
		return err
	}
	r.options.Backend, r.options.Progress = backend, r.stdout
	if r.options.KeepGoing {
		r.options.Found = func(found *soak.Report) error {
			r.printf("\n%s", found.Result.Report(""))
			defer r.printf("\n")
			return r.save(ctx, found, backend)
		}
	}
	report, err := soak.Run(ctx, target, r.options)
	if err == nil {
		err = r.conclude(ctx, report, backend)
	}
	if closing := backend.Close(); closing != nil {
		return errors.Join(err, closing)
	}
	return err
}

func (r *soakRequest) conclude(ctx context.Context, report *soak.Report, backend sim.Backend) error {
	result := report.Result
	if result.Verdict == scenarios.Passed || ctx.Err() != nil && result.Verdict != scenarios.Failed {
		r.printf("\n%s", report)
		return context.Cause(ctx)
	}
	if result.Verdict == scenarios.Failed && r.options.KeepGoing { // Each finding has been told and saved.
		r.printf("\n%s", report)
		return errFailed
	}
	r.printf("\n%s\n%s", result.Report(""), report)
	if len(result.Trace.Entries) == 0 {
		return errErrored
	}
	if err := r.save(ctx, report, backend); err != nil {
		return err
	}
	if result.Verdict != scenarios.Failed {
		return errErrored
	}
	return errFailed
}

// save writes the evidence to a new folder, and says how to try it.
func (r *soakRequest) save(ctx context.Context, report *soak.Report, backend sim.Backend) error {
	result := report.Result
	dir, err := r.newFolder()
	if err != nil {
		return err
	}
	if builtInTargets()[r.target] == nil {
		// The scenario names its target from where it is saved.
		result.Scenario.TargetName, _ = filepath.Abs(r.target)
	}
	if err := errors.Join(report.Save(dir), saveNodeLogs(ctx, backend, dir)); err != nil {
		return err
	}
	r.printf("\nThe trace and the logs are in %s.\n", dir)
	if result.Verdict != scenarios.Failed {
		return nil
	}
	try := []string{"run", pathArgument(filepath.Join(dir, soak.ScenarioFile))}
	if runspec.NeedsRealServer(result.Scenario.Target.Controller.Processes) {
		// The scenario waits for no longer than the soak took.
		const margin = 5 * time.Minute
		try = append(try, "--backend=envtest", "--real-time-limit="+(result.Simulated.Truncate(time.Minute)+margin).String())
	}
	lead := "This plays the whole round again, though with other timing it may pass"
	if report.Reproduces {
		lead = "This breaks the same guarantee on memory"
	}
	r.printf("%s:\n  %s\n", lead, r.commandLine(try...))
	return nil
}

// newFolder makes a folder for this soak alone, named by the time.
func (r *soakRequest) newFolder() (string, error) {
	if err := os.MkdirAll(r.out, 0o750); err != nil {
		return "", err
	}
	return os.MkdirTemp(r.out, time.Now().Format("20060102-150405-"))
}

func saveNodeLogs(ctx context.Context, backend sim.Backend, dir string) error {
	cluster, ok := backend.(*kind.Backend)
	if !ok {
		return nil
	}
	logs, err := cluster.NodeLogs(ctx)
	for node, text := range logs {
		err = errors.Join(err, newfile.Write(filepath.Join(dir, node+".log"), []byte(text), 0o600))
	}
	return err
}
