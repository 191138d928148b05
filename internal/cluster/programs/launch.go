package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/podsim/podsim/internal/cluster/logs"
	"github.com/podsim/podsim/internal/cluster/supervisor"
	"github.com/podsim/podsim/internal/runspec"
)

const (
	// processStartLimit is how long a process may take to pass its ready check.
	processStartLimit = 90 * time.Second
	// processGrace is how long it has between SIGTERM and SIGKILL.
	processGrace = 10 * time.Second
)

// A child is a process that has been started, on the real clock or under virtual time.
type child interface {
	Done() <-chan struct{}
	// Ending waits for it to end, and says how it did.
	Ending() string
	// Hung reports whether it was ended for a defect that is on record.
	Hung() bool
	// Listening returns a channel that is closed once it listens on a port, unless ctx ends first.
	Listening(ctx context.Context, port int) <-chan struct{}
	Stop(grace time.Duration)
	Kill()
}

// A starter starts the process with an index.
type starter func(index int, output io.Writer) (child, error)

// A started is a child with what it has printed.
type started struct {
	child
	output *logs.Program
}

// failure is for a process that has ended by itself.
func (s started) failure(l supervisor.Launch, when string) error {
	if s.Hung() {
		l.Ready() // The defect is the verdict, even if it came during the start.
	}
	ending := s.Ending()
	s.output.Close(ending)
	return fmt.Errorf("%s%s\n%s", ending, when, s.output.Tail())
}

// launch starts the processes in order, and returns when ctx or any one of them has ended. The controller is at work
// once bootTime has passed after the last is ready.
func (r *Runner) launch(ctx context.Context, l supervisor.Launch, start starter, bootTime time.Duration) error {
	var running []started
	defer func() { stopAll(ctx, running) }()
	ended := make(chan started, len(r.controller.Processes))
	for i, process := range r.controller.Processes {
		s := started{output: logs.NewProgram(process.Name, l.Output)}
		var err error
		if s.child, err = start(i, s.output); err != nil {
			return err
		}
		running = append(running, s)
		go func() { <-s.Done(); ended <- s }()
		if err := r.await(ctx, l, s, process); err != nil {
			return err
		}
	}
	defer time.AfterFunc(bootTime, l.Ready).Stop()
	select {
	case <-ctx.Done():
		return nil
	case dead := <-ended:
		return dead.failure(l, "")
	}
}

func (r *Runner) await(ctx context.Context, l supervisor.Launch, s started, process runspec.Process) error {
	if process.Ready == nil || process.Ready.TCP == "" {
		return nil
	}
	port := r.port(process.Ready.TCP)
	ctx, cancel := context.WithTimeout(ctx, processStartLimit)
	defer cancel()
	select {
	case <-s.Listening(ctx, port):
		return nil
	case <-s.Done():
		return s.failure(l, " before it was ready; its last output:")
	case <-ctx.Done():
		return fmt.Errorf("%s is not ready (%w): nothing listens on %s; its last output:\n%s",
			process.Name, ctx.Err(), loopbackAddress(port), s.output.Tail())
	}
}

// stopAll ends the processes: gracefully if that is what they were told, and otherwise at once.
func stopAll(ctx context.Context, processes []started) {
	var stopping sync.WaitGroup
	for _, process := range processes {
		stopping.Go(func() {
			if errors.Is(context.Cause(ctx), context.Canceled) {
				process.Stop(processGrace)
			} else {
				process.Kill()
			}
			process.output.Close(process.Ending())
		})
	}
	stopping.Wait()
}
