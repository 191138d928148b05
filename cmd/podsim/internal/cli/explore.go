package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/podsim/podsim/internal/cluster/gobuild"
	"github.com/podsim/podsim/internal/explore/campaign"
	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/internal/outfile"
	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/internal/subprocess"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

const (
	defaultRuns     = 1000
	defaultFindings = "podsim-findings"
	// clusterDeleteTimeout is how long an orphaned worker may take to delete its cluster. All else ends with the worker.
	clusterDeleteTimeout = 2 * time.Minute
)

type exploreFlags struct {
	scope        campaign.Scope
	backend      *backendFlags
	kubernetes   scenarios.Release
	out, corpus  string
	expected     []string
	shard        campaign.Shard
	workers      int
	failFast     bool
	printSummary bool
	// worker makes this process serve another's exploration.
	worker bool
}

func (a *app) exploreCommand() *cobra.Command {
	f := &exploreFlags{}
	cmd := &cobra.Command{
		Use:   "explore [--target T]",
		Short: "Generate fault scenarios, and shrink a failure to a scenario file",
		Long: "Generate fault scenarios, judge each by the target's rules and by checks that need none, and\n" +
			"shrink each distinct failure to a scenario file. An interrupt keeps what was found.\n\n" +
			"Without --target, it explores " + initTarget + ", which init writes.",
		Example: "  podsim explore --target workspace --runs 2000\n" +
			"  podsim explore --target podsim/target.yaml --backend envtest --duration 10m",
		Args:    cobra.NoArgs,
		PreRunE: useInitTarget,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.explore(cmd, f) },
	}
	addScopeFlags(cmd, &f.scope)
	f.backend = addBackendFlags(cmd, "memory")
	addReleaseFlag(cmd, &f.kubernetes, "the target's, else 1.34")
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", defaultFindings, "the `folder` for findings and the summary")
	flags.StringVar(&f.corpus, "corpus", "", "a `folder` in which the search is kept, for the next to resume")
	flags.StringArrayVar(&f.expected, "expected", nil, "a `path` with scenarios of known defects, besides those in --out (repeatable)")
	flags.Var(&f.shard, "shard", "try only every Nth seed, from the Ith, counted from 0")
	flags.IntVar(&f.workers, "processes", 0, "how many processes explore (default: one a core on memory, else one)")
	flags.BoolVar(&f.failFast, "fail-fast", false, "stop at the first finding")
	flags.BoolVar(&f.printSummary, "print-summary", false,
		"end the output with the summary as a line of JSON, for merge to read from a log")
	flags.BoolVar(&f.worker, "worker", false, "")
	_ = flags.MarkHidden("worker")
	return cmd
}

func addScopeFlags(cmd *cobra.Command, scope *campaign.Scope) {
	addTargetFlag(cmd, &scope.Target, "what to explore")
	_ = cmd.MarkFlagRequired("target") // it was just added
	flags := cmd.Flags()
	flags.IntVar(&scope.Runs, "runs", 0, fmt.Sprintf("how many runs to make, over all shards (%d unless --duration is given)", defaultRuns))
	flags.DurationVar(&scope.Duration, "duration", 0, "how long to go on")
	flags.Uint64Var(&scope.FirstSeed, "seed", 1, "the first seed; each run takes the next")
}

// completeScope checks what [addScopeFlags] read, and fills in the default.
func completeScope(flags *pflag.FlagSet, scope *campaign.Scope, shards int) error {
	switch {
	case flags.Changed("runs") && scope.Runs < 1:
		return errors.New("--runs must be at least 1")
	case flags.Changed("duration") && scope.Duration <= 0:
		return errors.New("--duration must be more than zero")
	case scope.FirstSeed == 0:
		return errors.New("--seed starts at 1")
	case scope.Runs == 0 && scope.Duration == 0:
		scope.Runs = defaultRuns
	}
	if scope.Runs > 0 && scope.Runs < shards {
		return fmt.Errorf("%s cannot be split into %d shards", counted(scope.Runs, "run"), shards)
	}
	return nil
}

func (f *exploreFlags) check(flags *pflag.FlagSet, can sim.Capabilities) error {
	switch {
	case flags.Changed("processes") && f.workers < 1:
		return errors.New("--processes must be at least 1")
	case can.RealNodes && f.workers > 1:
		return fmt.Errorf("--processes must be 1 on %s, where runs share the nodes", f.backend.name)
	}
	if f.workers == 0 {
		f.workers = 1
		if can.VirtualClock {
			f.workers = runtime.GOMAXPROCS(0)
		}
	}
	return completeScope(flags, &f.scope, f.shard.Count)
}

func (a *app) explore(cmd *cobra.Command, f *exploreFlags) error {
	can, err := f.backend.capabilities()
	if err != nil {
		return err
	}
	if err := f.check(cmd.Flags(), can); err != nil {
		return err
	}
	target, err := findTarget(f.scope.Target)
	if err != nil {
		return err
	}
	if f.worker {
		return a.serveExploration(cmd.Context(), f, target, cmd.InOrStdin())
	}
	if err := outfile.Check(campaign.SummaryFile(f.out, f.shard)); err != nil {
		return err
	}
	if err := gobuild.All(cmd.Context(), &target.Controller, can.VirtualClock); err != nil {
		return err
	}
	o := campaign.Options{
		Workers: f.workers, Scope: f.scope, Shard: f.shard, FailFast: f.failFast, Corpus: f.corpus, Out: f.out, Progress: a.stderr,
		Found: func(found campaign.Finding) { a.printFinding(&found, target, f.backend.words()) },
	}
	var env []string
	if can.VirtualClock {
		env = []string{campaign.OneCore}
	}
	args := []string{"explore", "--worker", "--target", f.scope.Target, "--out", f.out}
	o.Start = campaign.Process(slices.Concat(args, f.backend.words(), releaseWords(f.kubernetes)), env)
	if o.TargetName, err = targetNameFrom(f.out, f.scope.Target); err != nil {
		return err
	}
	if o.Expected, err = campaign.Expectations(scenarios.Loader{Targets: builtInTargets()}, target, f.out, f.expected); err != nil {
		return err
	}
	summary, err := campaign.Run(cmd.Context(), o)
	if err == nil || summary.Coverage.Runs > 0 {
		a.printf("%s", summary.Text(target))
	}
	if f.printSummary {
		a.printf("%s", summary.Line())
	}
	if len(summary.Findings) > 0 || cmd.Flags().Changed("out") {
		err = errors.Join(err, summary.Save(f.out))
	}
	return cmp.Or(err, verdictOf(summary))
}

// verdictOf lets only a finished exploration pass. An unfinished shard is an error even with findings, so that it is run again.
func verdictOf(summary *campaign.Summary) error {
	switch {
	case summary.Interrupted && (summary.Shard.Count > 0 || len(summary.Findings) == 0):
		return errErrored
	case len(summary.Findings) > 0:
		return errFailed
	}
	return summary.InVain()
}

func (a *app) serveExploration(ctx context.Context, f *exploreFlags, target *scenarios.Target, requests io.Reader) (err error) {
	backend, err := f.backend.open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, backend.Close()) }()
	var grace time.Duration
	if backend.Capabilities().RealNodes {
		grace = clusterDeleteTimeout
	}
	ctx = subprocess.EndWithParent(ctx, grace)
	name, err := targetNameFrom(f.out, f.scope.Target)
	if err != nil {
		return err
	}
	return campaign.Serve(ctx, target, explorer.Options{Backend: backend, TargetName: name, Kubernetes: f.kubernetes}, requests)
}

// targetNameFrom returns how a scenario in a folder names a target: a path is relative to the scenario.
func targetNameFrom(folder, target string) (string, error) {
	if builtInTargets()[target] != nil {
		return target, nil
	}
	folder, err1 := filepath.Abs(folder)
	file, err2 := filepath.Abs(target)
	relative, err3 := filepath.Rel(folder, file)
	return filepath.ToSlash(relative), errors.Join(err1, err2, err3)
}

func (a *app) printFinding(found *campaign.Finding, target *scenarios.Target, backendWords []string) {
	a.printf("%s.\n\n%s\n", found.Headline(), found.Report)
	if found.Flaky != "" {
		a.printf("%s\n\n", found.Flaky)
	}
	replay := a.commandLine(slices.Concat([]string{"run"}, backendWords, []string{pathArgument(found.File)})...)
	a.printf("%s:\n\n%s\nReplay it with:\n  %s\n\n", found.File, findingfile.Listing(target, []byte(found.Scenario)), replay)
}
