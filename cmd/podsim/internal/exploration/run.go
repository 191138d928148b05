package exploration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/properties"
)

const barRedrawInterval = 100 * time.Millisecond

// Options describe an exploration.
type Options struct {
	// WorkerArgs make this executable call [Serve].
	WorkerArgs []string
	Workers    int
	// OneCore confines each worker to one core, which suits the memory backend.
	OneCore bool

	Scope
	Shard    Shard
	FailFast bool

	Out string
	// Progress gets a bar if it is a terminal.
	Progress io.Writer
	// Found is called for each finding, once its file is written.
	Found func(Finding)
}

// A coordinator hands seeds to workers, and adds up their replies.
type coordinator struct {
	Options
	began time.Time
	bar   *progressbar.ProgressBar

	mu      sync.Mutex
	taken   int
	done    bool
	summary Summary
}

// Run explores until the runs or the time are used up, or ctx ends. The summary
// is of what was done, even with an error, and then says that it is incomplete.
func Run(ctx context.Context, o Options) (*Summary, error) {
	c := &coordinator{Options: o, began: time.Now(), summary: newSummary(o.Scope, o.Shard)}
	c.bar = c.newBar()
	group, inner := errgroup.WithContext(ctx)
	for range o.Workers {
		group.Go(func() error { return c.work(inner) })
	}
	err := group.Wait()
	_ = c.bar.Clear()
	c.summary.Elapsed, c.summary.Interrupted = time.Since(c.began), ctx.Err() != nil || err != nil
	if err != nil {
		c.summary.Error = err.Error()
	}
	return &c.summary, err
}

func (c *coordinator) newBar() *progressbar.ProgressBar {
	total := -1
	if c.Runs > 0 {
		total = max(1, c.Shard.share(c.Runs))
	}
	file, isFile := c.Progress.(*os.File)
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(c.Progress), progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetDescription("exploring"), progressbar.OptionSetItsString("runs"),
		progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionThrottle(barRedrawInterval),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish(),
	)
}

func (c *coordinator) next() (request, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	nth := c.Shard.Index + c.taken*c.Shard.stride()
	if c.done || c.Runs > 0 && nth >= c.Runs || c.Duration > 0 && time.Since(c.began) >= c.Duration {
		return request{}, false
	}
	c.taken++
	return request{Seed: c.FirstSeed + uint64(nth), Known: c.summary.known()}, true
}

// work keeps one worker busy, and replaces it when it is unusable.
func (c *coordinator) work(ctx context.Context) (err error) {
	var w *worker
	defer func() {
		if w != nil {
			w.stop()
		}
	}()
	for r, ok := c.next(); ok && ctx.Err() == nil; r, ok = c.next() {
		if w == nil {
			if w, err = startWorker(ctx, &c.Options); err != nil {
				return err
			}
		}
		answer, err := w.ask(r)
		if died := (*workerExit)(nil); errors.As(err, &died) && ctx.Err() == nil {
			answer, err = c.reproducePanic(ctx, r, died)
		}
		if ctx.Err() != nil && answer.Finding == nil {
			return nil
		}
		if err != nil {
			return err
		}
		if err := c.record(answer); err != nil {
			return err
		}
		if answer.Unusable {
			w.stop()
			w = nil
		}
	}
	return nil
}

// reproducePanic turns a worker's panic into a finding. A new worker repeats the seed and
// sends the scenario so far before each step.
func (c *coordinator) reproducePanic(ctx context.Context, r request, died *workerExit) (reply, error) {
	report := upstream.CrashReport(died.output)
	if report == "" {
		return reply{}, fmt.Errorf("seed %d: %w", r.Seed, died)
	}
	answer := reply{Invariant: properties.NoPanic, Unusable: true}
	answer.Coverage.Runs = 1
	if slices.Contains(r.Known, properties.NoPanic) {
		return answer, nil
	}
	repeater, err := startWorker(ctx, &c.Options)
	if err != nil {
		return answer, err
	}
	defer repeater.stop()
	r.SendSoFar = true
	var again *workerExit
	if _, err := repeater.ask(r); !errors.As(err, &again) || again.soFar == "" {
		return answer, fmt.Errorf("seed %d: a panic took a worker down, before its first step or only once:\n%s", r.Seed, report)
	}
	answer.Finding = &Finding{
		Invariant: properties.NoPanic, Name: properties.NoPanic, Seed: r.Seed, Scenario: again.soFar,
		Report: "A goroutine panicked, which ends the process, so the scenario is not shrunk.\n\n" + report + "\n",
	}
	return answer, nil
}

func (c *coordinator) record(answer reply) error {
	if answer.Error != "" {
		return errors.New(answer.Error)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.summary
	s.Coverage.Add(answer.Coverage)
	s.Divergence = cmp.Or(s.Divergence, answer.Divergence)
	if answer.Skipped != "" {
		s.Skipped, s.SkipReason = s.Skipped+1, answer.Skipped
	}
	if answer.Invariant != "" {
		s.Broken[answer.Invariant]++
	}
	_ = c.bar.Add(answer.Coverage.Runs)
	if answer.Finding == nil {
		return nil
	}
	// A hang takes seconds to diagnose, and would be met again and again.
	c.done = c.done || c.FailFast || answer.Invariant == properties.NoHang
	kept, err := s.keep(answer.Finding, c.Out)
	if kept {
		_ = c.bar.Clear()
		c.bar.Describe(fmt.Sprintf("exploring, %d found", len(s.Findings)))
		c.Found(*answer.Finding)
	}
	return err
}
