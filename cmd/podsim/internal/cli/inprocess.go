package cli

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/podsim/podsim/scenarios"
)

// A recorder takes the result of the scenario at an index, and returns what to print of it. The result is not kept.
type recorder func(index int, result *scenarios.Result) string

// runInProcess runs scenarios side by side, and prints their results in order.
func (r *runRequest) runInProcess(ctx context.Context, all []*scenarios.Scenario, options scenarios.RunOptions, record recorder) {
	var failed atomic.Bool
	slots := make(chan struct{}, cmp.Or(int(min(r.parallel, uint(len(all)))), defaultParallel(options.Backend.Capabilities())))
	pending := make(chan chan string, len(all))
	go func() {
		defer close(pending)
		for i, s := range all {
			if slots <- struct{}{}; ctx.Err() != nil || r.failFast && failed.Load() {
				return
			}
			text := make(chan string, 1)
			pending <- text
			go func() {
				result := scenarios.Run(ctx, s, options)
				if wentWrong(result) {
					failed.Store(true)
				}
				if result.Verdict != scenarios.Errored || ctx.Err() == nil { // one that was cut short has no verdict
					text <- record(i, result)
				}
				close(text)
				<-slots
			}()
		}
	}()
	for text := range pending {
		r.printf("%s", <-text)
	}
}

func wentWrong(result *scenarios.Result) bool {
	return result.Verdict == scenarios.Failed || result.Verdict == scenarios.Errored
}

// resultText returns what the terminal shows of a result.
func resultText(result *scenarios.Result, replay string) string {
	if wentWrong(result) {
		return result.Report(replay) + "\n"
	}
	return result.Report(replay)
}
