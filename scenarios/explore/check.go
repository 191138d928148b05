package explore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/explore/campaign"
	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/upstream/rapidflags"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/internal/evidence"
)

// T is what a [*testing.T] and Ginkgo's GinkgoT() have in common.
type T interface {
	Context() context.Context
	Helper()
	Name() string
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Check explores a target inside a test, as podsim explore does. It shrinks each distinct failure, writes its scenario
// file, and at the end fails the test with the reports. It also fails the test if a run could not be judged, or if no fault fired in any.
//
// -rapid.checks, -rapid.seed and -rapid.shrinktime win over the options. PODSIM_HTML and PODSIM_TRACE name
// folders for a report and a trace of each finding.
func Check(t T, target *scenarios.Target, o Options) {
	t.Helper()
	given, inner := rapidflags.Given(), o.ofExplorer()
	inner.ShrinkTime = given.ShrinkTime
	call := nextCall(t)
	if isWorker() {
		serveIfCalled(t, call, target, inner)
		return
	}
	c := campaign.Options{
		Start: campaign.InProcess(explorer.New(target, inner)), Workers: 1, Scope: o.scope(target, given),
		FailFast: o.FailFast, Corpus: o.Corpus,
		Out: cmp.Or(o.Out, filepath.Join("testdata", "findings")), TargetName: o.TargetName, Progress: logWriter{t},
		Found: func(found campaign.Finding) { t.Logf("%s; see %s", found.Headline(), found.File) },
	}
	var err error
	if o.Processes > 1 {
		c.Workers = o.Processes
		c.Start, err = workers(t, call, target, o.Backend)
	}
	if err == nil {
		c.Expected, err = campaign.Expectations(scenarios.Loader{}, target, c.Out, o.Expected)
	}
	if err != nil {
		t.Fatalf("%v", err)
		return
	}
	summary, err := campaign.Run(t.Context(), c)
	if o.Summary != "" {
		err = errors.Join(err, summary.Save(o.Summary))
	}
	if len(summary.Findings) == 0 && err == nil {
		err = cmp.Or(context.Cause(t.Context()), summary.InVain())
	}
	if err == nil || summary.Coverage.Runs > 0 {
		t.Logf("%s", summary.Text(target))
	}
	var failure []string
	if err != nil {
		failure = append(failure, err.Error())
	}
	for _, found := range summary.Findings {
		failure = append(failure, reportOf(found, target))
		keepEvidence(t, found, target, o)
	}
	if len(summary.Findings) > 0 {
		failure = append(failure, fmt.Sprintf("To explore in the same way again, give -rapid.seed=%d -rapid.checks=%d",
			c.FirstSeed, max(c.Runs, summary.Coverage.Runs)))
	}
	if len(failure) > 0 {
		t.Fatalf("%s", strings.Join(failure, "\n"))
	}
}

func (o Options) scope(target *scenarios.Target, given rapidflags.Settings) campaign.Scope {
	const defaultRuns, shortDivisor = 100, 5
	scope := campaign.Scope{
		Target: cmp.Or(o.TargetName, target.Name), Runs: cmp.Or(given.Checks, o.Runs), Duration: o.Duration,
		FirstSeed: cmp.Or(given.Seed, o.Seed, 1+rand.Uint64N(math.MaxUint32)),
	}
	if scope.Runs == 0 && scope.Duration == 0 {
		scope.Runs = defaultRuns
	}
	if flag.Parsed() && testing.Testing() && testing.Short() && scope.Runs > 0 {
		scope.Runs = max(1, scope.Runs/shortDivisor)
	}
	return scope
}

func reportOf(found *campaign.Finding, target *scenarios.Target) string {
	if found.Flaky != "" {
		found.Report += "\n" + found.Flaky + "\n"
	}
	return fmt.Sprintf("%s\n\n%s\nAdd %s to your scenarios to keep it:\n\n%s",
		found.Headline(), found.Report, found.File, findingfile.Listing(target, []byte(found.Scenario)))
}

// keepEvidence plays a finding again for its HTML report and its trace, if they are asked for.
func keepEvidence(t T, found *campaign.Finding, target *scenarios.Target, o Options) {
	t.Helper()
	// Those that could take the process down have their stacks in the report.
	if !evidence.Wanted() || found.Invariant == properties.NoHang || found.Invariant == properties.NoPanic && o.Processes > 1 {
		return
	}
	loader := scenarios.Loader{Default: target, Targets: map[string]*scenarios.Target{o.TargetName: target}}
	loaded, err := loader.Load(found.File)
	if err != nil {
		t.Logf("playing %s again: %v", found.File, err)
		return
	}
	result := scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{Backend: o.Backend})
	evidence.Keep(t, t.Name()+"-"+inputfs.Stem(filepath.ToSlash(found.File)), result, "")
}

type logWriter struct{ test T }

func (w logWriter) Write(line []byte) (int, error) {
	w.test.Logf("%s", bytes.TrimSpace(line))
	return len(line), nil
}
