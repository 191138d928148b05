package campaign

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/properties"
)

// A Worker does jobs, one at a time. It is [InProcess], or a [Process].
type Worker interface {
	// do with narrate set also learns the scenario so far before each step, which an error then holds.
	do(ctx context.Context, job explorer.Job, narrate bool) (explorer.Reply, error)
	stop()
}

type inProcess struct{ explorer *explorer.Explorer }

// InProcess returns the Start of a single worker, which has no process of its own. A panic in a goroutine of the controller ends this one.
func InProcess(e *explorer.Explorer) func(context.Context) (Worker, error) {
	return func(context.Context) (Worker, error) { return inProcess{e}, nil }
}

func (w inProcess) do(ctx context.Context, job explorer.Job, _ bool) (explorer.Reply, error) {
	return w.explorer.Do(ctx, job)
}

func (inProcess) stop() {}

// A slot starts a worker when it needs one, and replaces one that is unusable.
type slot struct {
	*coordinator
	worker Worker
}

func (s *slot) do(ctx context.Context, job explorer.Job) (reply explorer.Reply, err error) {
	if s.worker == nil {
		if s.worker, err = s.Start(ctx); err != nil {
			return reply, err
		}
	}
	reply, err = s.worker.do(ctx, job, false)
	if died, ok := errors.AsType[*workerExit](err); ok && ctx.Err() == nil {
		reply, err = s.reproducePanic(ctx, job, died)
	}
	if reply.Unusable {
		s.stop()
	}
	return reply, err
}

func (s *slot) stop() {
	if s.worker != nil {
		s.worker.stop()
		s.worker = nil
	}
}

// crash is the cause of every panic that ends a worker. No such run is shrunk, so they cannot be told apart.
var crash = cause.Cause{Symptom: cause.Symptom{Invariant: properties.NoPanic, Words: "a goroutine panicked"}}

// reproducePanic turns a worker's panic into a finding. A new worker repeats the job, and sends the scenario so far before each step.
func (s *slot) reproducePanic(ctx context.Context, job explorer.Job, died *workerExit) (explorer.Reply, error) {
	report := upstream.CrashReport(died.output)
	if report == "" {
		return explorer.Reply{}, fmt.Errorf("seed %d: %w", job.Seed, died)
	}
	reply := explorer.Reply{Cause: &crash, Unusable: true}
	if isRun(job.Kind) {
		reply.Broke, reply.Coverage.Runs = &crash, 1
	}
	if job.Kind == explorer.Expect || job.Kind == explorer.Prepare || slices.ContainsFunc(job.Known, crash.Explains) {
		return reply, nil
	}
	repeater, err := s.Start(ctx)
	if err != nil {
		return reply, err
	}
	defer repeater.stop()
	_, err = repeater.do(ctx, job, true)
	again, ok := errors.AsType[*workerExit](err)
	if !ok || again.soFar == "" {
		return reply, fmt.Errorf("seed %d: a panic took a worker down, before its first step or only once:\n%s", job.Seed, report)
	}
	reply.Found = &explorer.Found{
		Name: properties.NoPanic, Scenario: again.soFar,
		Report: "A goroutine panicked, which ends the process, so the scenario is not shrunk.\n\n" + report + "\n",
	}
	return reply, nil
}
