package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/cmd/podsim/internal/campaign"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/report"
)

// A runRequest is one call of the run command.
type runRequest struct {
	*app
	backend *backendFlags
	outputs outputs

	target                   string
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
		Example:           "  podsim run\n  podsim run --target workspace --name '*oom*'\n  podsim run --backend envtest --junit junit.xml podsim/",
		ValidArgsFunction: completeYAMLFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("seed") {
				r.seed, r.selection = &seed, []string{fmt.Sprint("--seed=", seed)}
			}
			for _, name := range r.names {
				r.selection = append(r.selection, "--name="+name)
			}
			r.selection = append(append(r.selection, "--target="+r.target, "--"), paths...)
			return r.run(cmd.Context(), paths)
		},
	}
	r.backend = addBackendFlags(cmd, "memory")
	addTargetFlag(cmd, &r.target, "the target of scenarios that give none")
	flags := cmd.Flags()
	flags.Uint64Var(&seed, "seed", 0, "the seed of every run (default: the scenario's, else 1)")
	flags.StringArrayVar(&r.names, "name", nil, "run only scenarios with this name or `glob`; may be repeated")
	flags.UintVar(&r.parallel, "parallel", 0, "how many scenarios run side by side (default: one a core on memory, else 8)")
	flags.DurationVar(&r.realTimeLimit, "real-time-limit", 0, "on a real clock, skip a scenario that would wait longer than this (default 5m)")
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
	all, err := loadScenarios(paths, r.target)
	if err != nil {
		return err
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
	if err := r.outputs.prepare(); err != nil {
		return err
	}
	began := time.Now()
	backend, err := r.backend.open(ctx)
	if err != nil {
		return err
	}
	results := report.Report{Replay: r.replayer(all)}
	options := scenarios.RunOptions{Backend: backend, Seed: r.seed, RealTimeLimit: r.realTimeLimit}
	each := func(result *scenarios.Result) {
		results.Results = append(results.Results, result)
		r.printResult(result, results.Replay(result))
	}
	if processes := r.processes(len(picked)); processes > 1 {
		err = r.spread(ctx, picked, processes, each)
	} else {
		r.play(ctx, picked, options, each)
	}
	summary := results.Summary()
	if left := len(picked) - len(results.Results); left > 0 {
		summary += fmt.Sprintf(", %d not run", left)
	}
	r.printf("\n%s in %s\n", summary, time.Since(began).Round(time.Millisecond))
	if err := errors.Join(err, r.outputs.write(results), backend.Close(), context.Cause(ctx)); err != nil {
		return err
	}
	return r.outcome(results)
}

// play runs scenarios side by side, and hands over their results in order.
func (r *runRequest) play(ctx context.Context, all []*scenarios.Scenario, options scenarios.RunOptions, each func(*scenarios.Result)) {
	var failed atomic.Bool
	slots := make(chan struct{}, cmp.Or(int(min(r.parallel, uint(len(all)))), r.backend.parallel()))
	pending := make(chan chan *scenarios.Result, len(all))
	go func() {
		defer close(pending)
		for _, s := range all {
			if slots <- struct{}{}; ctx.Err() != nil || r.failFast && failed.Load() {
				return
			}
			done := make(chan *scenarios.Result, 1)
			pending <- done
			go func() {
				result := scenarios.Run(ctx, s, options)
				if wentWrong(result) {
					failed.Store(true)
				}
				if result.Verdict != scenarios.Errored || ctx.Err() == nil { // one that was cut short has no verdict
					done <- result
				}
				close(done)
				<-slots
			}()
		}
	}()
	for done := range pending {
		for result := range done {
			each(result)
		}
	}
}

func wentWrong(result *scenarios.Result) bool {
	return result.Verdict == scenarios.Failed || result.Verdict == scenarios.Errored
}

func (a *app) printResult(result *scenarios.Result, replay string) {
	a.printf("%s", result.Report(replay))
	if wentWrong(result) {
		a.printf("\n")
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
		args := append([]string{"run", pathArgument(s.Pos.File)}, r.backend.words()...)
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

func (r *runRequest) outcome(results report.Report) error {
	switch {
	case results.Count(scenarios.Errored) > 0, r.failSkip && results.Count(scenarios.Skipped) > 0:
		return errErrored
	case results.Count(scenarios.Failed) > 0:
		return errFailed
	}
	return nil
}
