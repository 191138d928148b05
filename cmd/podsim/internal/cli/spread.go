package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/podsim/podsim/cmd/podsim/internal/campaign"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// leastShare is how many scenarios make up for starting a process.
const leastShare = 16

// An outline is what a worker tells of a run. It is all that a report shows of one that passed.
type outline struct {
	Verdict            scenarios.Verdict
	Header             trace.Header
	Elapsed, Simulated time.Duration
}

// processes returns how many workers should share the scenarios. A process holds one memory run at a
// time, so only workers can use more cores; but they keep the traces to themselves.
func (r *runRequest) processes(count int) int {
	if r.backend.name != "memory" || r.outputs.html != "" {
		return 1
	}
	return min(cmp.Or(int(min(r.parallel, uint(count))), runtime.GOMAXPROCS(0)), count/leastShare)
}

// serveShare is a worker: it outlines the run of each scenario in its share.
func (r *runRequest) serveShare(ctx context.Context, all []*scenarios.Scenario) error {
	outlines := json.NewEncoder(r.stdout)
	for i := r.share.Index; i < len(all); i += r.share.Count {
		result := scenarios.Run(ctx, all[i], scenarios.RunOptions{Seed: r.seed})
		if err := cmp.Or(ctx.Err(), outlines.Encode(outline{result.Verdict, result.Trace.Header, result.Elapsed, result.Simulated})); err != nil {
			return err
		}
	}
	return nil
}

// spread is as play, with worker processes. What does not pass there is run again here, for its report.
func (r *runRequest) spread(ctx context.Context, all []*scenarios.Scenario, count int, each func(*scenarios.Result)) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	workers := make([]*json.Decoder, count)
	for i := range workers {
		worker := exec.CommandContext(ctx, self, append([]string{"run", "--worker", (&campaign.Shard{Index: i, Count: count}).String()}, r.selection...)...)
		worker.Env = append(os.Environ(), "GOMAXPROCS=1")
		outlines, err := worker.StdoutPipe()
		if err == nil {
			err = worker.Start()
		}
		if err != nil {
			return fmt.Errorf("starting a worker: %w", err)
		}
		defer func() { stop(); _ = worker.Wait() }() // it has said all that it has to
		workers[i] = json.NewDecoder(outlines)
	}
	for i, s := range all {
		result := r.resultFrom(ctx, workers[i%count], s)
		if ctx.Err() != nil {
			break
		}
		if each(result); r.failFast && wentWrong(result) {
			break
		}
	}
	return nil
}

func (r *runRequest) resultFrom(ctx context.Context, worker *json.Decoder, s *scenarios.Scenario) *scenarios.Result {
	var there outline
	ran := worker.Decode(&there) == nil && there.Header.Scenario == s.Name // it cannot read a pipe again
	if ran && there.Verdict == scenarios.Passed {
		return &scenarios.Result{Scenario: s, Verdict: there.Verdict, Trace: &trace.Trace{Header: there.Header}, Elapsed: there.Elapsed, Simulated: there.Simulated}
	}
	here := scenarios.Run(ctx, s, scenarios.RunOptions{Seed: r.seed})
	if ran && here.Verdict == scenarios.Passed {
		here.Verdict = scenarios.Errored
		here.Failure = &scenarios.Failure{Pos: s.Pos, Summary: fmt.Sprintf("it does not replay: it passed, but its verdict in a worker process was %q", there.Verdict)}
	}
	return here
}
