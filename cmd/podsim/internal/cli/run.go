package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/internal/cluster/gobuild"
	"github.com/podsim/podsim/internal/explore/campaign"
	"github.com/podsim/podsim/internal/subprocess"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// A runRequest is one call of the run command.
type runRequest struct {
	*app
	backend *backendFlags
	outputs outputs

	target                   string
	kubernetes               scenarios.Release
	names                    []string
	seed                     *uint64
	parallel                 uint
	realTimeLimit            time.Duration
	list, failFast, failSkip bool
	// selection is the arguments that pick the scenarios and their seed, for workers.
	selection []string
	// share is set in a worker.
	share campaign.Shard
}

func (a *app) runCommand() *cobra.Command {
	r := &runRequest{app: a}
	var seed uint64
	cmd := &cobra.Command{
		Use:   "run [PATH...]",
		Short: "Run scenario files or folders",
		Long: "Run scenario files or folders. With no path, run the catalog that is embedded in\n" +
			"podsim, whose parts are named " + catalogRoot + "/TARGET/FILE.",
		Example: "  podsim run\n  podsim run --target workspace --name '*oom*'\n" +
			"  podsim run --backend envtest --junit junit.xml podsim/",
		ValidArgsFunction: completeScenarioFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("seed") {
				r.seed, r.selection = &seed, []string{fmt.Sprint("--seed=", seed)}
			}
			for _, name := range r.names {
				r.selection = append(r.selection, "--name="+name)
			}
			r.selection = append(r.selection, releaseWords(r.kubernetes)...)
			r.selection = append(append(r.selection, "--target="+r.target, "--"), paths...)
			return r.run(cmd.Context(), paths)
		},
	}
	r.backend = addBackendFlags(cmd, "memory")
	addTargetFlag(cmd, &r.target, "the target of scenarios that give none")
	addReleaseFlag(cmd, &r.kubernetes, "the scenario's, else the target's, else 1.34")
	flags := cmd.Flags()
	flags.Uint64Var(&seed, "seed", 0, "the seed of every run (default: the scenario's, else 1)")
	flags.StringArrayVar(&r.names, "name", nil, "run only scenarios with this name or `glob`; may be repeated")
	flags.UintVar(&r.parallel, "parallel", 0, "how many scenarios run side by side (default: one a core on memory, else 8)")
	flags.DurationVar(&r.realTimeLimit, "real-time-limit", 0,
		"on a real clock, skip a scenario that would wait longer than this (default 5m)")
	flags.BoolVar(&r.list, "list", false, "list the scenarios and run none")
	flags.BoolVar(&r.failFast, "fail-fast", false, "start no more scenarios once one has failed")
	flags.BoolVar(&r.failSkip, "fail-on-skip", false, "exit with 2 if the backend cannot realise a scenario")
	flags.StringVar(&r.outputs.trace, "trace", "", "write the trace of the one scenario to this `file`")
	r.outputs.addFlags(flags)
	flags.Var(&r.share, "worker", "")
	_ = flags.MarkHidden("worker")
	return cmd
}

func (r *runRequest) run(ctx context.Context, paths []string) error {
	if r.share.Count > 0 {
		ctx = subprocess.EndWithParent(ctx, 0)
	}
	all, err := loadScenarios(paths, r.target)
	if err != nil {
		return err
	}
	for _, s := range all {
		s.Kubernetes = cmp.Or(r.kubernetes, s.Kubernetes)
	}
	picked, err := pickByName(all, r.names)
	if err != nil {
		return err
	}
	if r.share.Count > 0 {
		return r.serveShare(ctx, picked)
	}
	if r.list {
		for _, s := range picked {
			r.printf("%s: %s\n", s.Pos, s.Name)
		}
		return nil
	}
	if r.outputs.trace != "" && len(picked) != 1 {
		return fmt.Errorf("--trace needs one scenario, and there are %d; pick one with --name", len(picked))
	}
	return r.runPicked(ctx, picked, r.replayer(all))
}

// buildPrograms comes before any worker starts, so that all use one build.
func buildPrograms(ctx context.Context, all []*scenarios.Scenario, can sim.Capabilities) {
	for _, s := range all {
		if s.Target != nil && ctx.Err() == nil {
			_ = gobuild.All(ctx, &s.Target.Controller, can.VirtualClock) // A build that fails is the error of each of its scenarios.
		}
	}
}

func (r *runRequest) runPicked(ctx context.Context, picked []*scenarios.Scenario, replay func(*scenarios.Result) string) error {
	began := time.Now()
	backend, err := r.backend.open()
	if err != nil {
		return err
	}
	results, err := r.outputs.begin(picked)
	if err != nil {
		return errors.Join(err, backend.Close())
	}
	results.Replay = replay
	var firstUnwritten sync.Once
	var unwritten error
	record := func(index int, result *scenarios.Result) string {
		if err := results.record(index, result); err != nil {
			firstUnwritten.Do(func() { unwritten = err })
		}
		return resultText(result, replay(result))
	}
	buildPrograms(ctx, picked, backend.Capabilities())
	if processes := r.processes(backend.Capabilities(), len(picked)); processes > 1 {
		err = r.runInWorkers(ctx, picked, processes, record)
	} else {
		r.runInProcess(ctx, picked, scenarios.RunOptions{Backend: backend, Seed: r.seed, RealTimeLimit: r.realTimeLimit}, record)
	}
	switch {
	case err != nil:
		results.WhyNotRun = err.Error()
	case ctx.Err() != nil:
		results.WhyNotRun = "the run was interrupted"
	default:
		results.WhyNotRun = "--fail-fast ended the run"
	}
	r.printNotRun(results)
	r.printf("\n%s in %s\n", results.Summary(), time.Since(began).Round(time.Millisecond))
	if err := errors.Join(err, unwritten, results.finish(), backend.Close(), context.Cause(ctx)); err != nil {
		return err
	}
	return r.outcome(results)
}

func (r *runRequest) printNotRun(results *reports) {
	left := results.NotRun()
	if len(left) > 0 {
		r.printf("\nNot run, since %s:\n", results.WhyNotRun)
	}
	for _, s := range left {
		r.printf("  %s: %s\n", s.Pos, s.Name)
	}
}

// replayer returns what gives the command that runs one of all again.
func (r *runRequest) replayer(all []*scenarios.Scenario) func(*scenarios.Result) string {
	inFile := map[string]int{}
	for _, s := range all {
		inFile[s.Pos.File]++
	}
	return func(result *scenarios.Result) string {
		s := result.Scenario
		args := slices.Concat([]string{"run", pathArgument(s.Pos.File)}, r.backend.words(), releaseWords(r.kubernetes))
		if inFile[s.Pos.File] > 1 {
			args = append(args, "--name", s.Name)
		}
		if r.realTimeLimit != 0 {
			args = append(args, "--real-time-limit", r.realTimeLimit.String())
		}
		if r.target != "" && !inCatalog(s.Pos.File) {
			args = append(args, "--target", r.target)
		}
		return r.commandLine(append(args, "--seed", strconv.FormatUint(result.Trace.Header.Seed, 10))...)
	}
}

func (r *runRequest) outcome(results *reports) error {
	switch {
	case results.Count(scenarios.Errored) > 0, r.failSkip && results.Count(scenarios.Skipped) > 0:
		return errErrored
	case results.Count(scenarios.Failed) > 0:
		return errFailed
	case results.Count(scenarios.Passed) == 0:
		return errors.New("every scenario was skipped, so nothing was judged")
	}
	return nil
}
