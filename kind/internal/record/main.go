package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/podsim/podsim/kind"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// longestCase is more than the crash loop takes to reach its cap.
const longestCase = 20 * time.Minute

type outcome string

const (
	same    outcome = "same"
	differs outcome = "DIFFERS"
	skipped outcome = "skipped"
	first   outcome = "new"
)

func main() {
	out := flag.String("out", "recordings", "the `folder` for the new recordings")
	parallel := flag.Int("parallel", 8, "how many cases run side by side")
	runs := flag.Int("runs", 1, "how often to record each case; later runs go in folders run2, run3 and so on")
	name := flag.String("cluster", "", "the kind cluster to use (default: a new one)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	backend := kind.New(kind.Options{Name: *name, Workers: 1, Log: os.Stderr})
	counts, err := recordAll(ctx, backend, flag.Args(), *out, max(1, *parallel), os.Stdout)
	for run := 2; run <= *runs && err == nil; run++ {
		var more map[outcome]int
		more, err = recordAll(ctx, backend, flag.Args(), filepath.Join(*out, fmt.Sprint("run", run)), max(1, *parallel), os.Stdout)
		for result, n := range more {
			counts[result] += n
		}
	}
	err = errors.Join(err, backend.Close())
	stop()
	fmt.Printf("\n%d the same, %d different, %d new, %d skipped; the recordings are in %s\n",
		counts[same], counts[differs], counts[first], counts[skipped], *out)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(min(1, counts[differs]))
}

func recordAll(
	ctx context.Context, backend sim.Backend, dirs []string, out string, parallel int, report io.Writer,
) (map[outcome]int, error) {
	if len(dirs) == 0 {
		return nil, errors.New("give the folders of the cases to record")
	}
	var group errgroup.Group
	group.SetLimit(parallel)
	var mu sync.Mutex
	var errs []error
	counts := map[outcome]int{}
	for _, dir := range dirs {
		group.Go(func() error {
			result, detail, err := recordCase(ctx, backend, dir, filepath.Join(out, filepath.Base(dir)))
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				counts[result]++
				fmt.Fprintf(report, "%-8s %s%s\n", result, filepath.Base(dir), detail)
			} else if ctx.Err() == nil {
				errs = append(errs, fmt.Errorf("%s: %w", dir, err))
			}
			return nil
		})
	}
	return counts, errors.Join(group.Wait(), errors.Join(errs...), ctx.Err())
}

func recordCase(ctx context.Context, backend sim.Backend, dir, out string) (_ outcome, detail string, _ error) {
	loaded, err := scenarios.Load(filepath.Join(dir, "scenario.yaml"))
	if err != nil {
		return "", "", err
	}
	stored, err := readRecordings(dir)
	if err != nil {
		return "", "", err
	}
	result := scenarios.Run(ctx, loaded[0], scenarios.RunOptions{Backend: backend, RealTimeLimit: longestCase})
	switch result.Verdict {
	case scenarios.Skipped:
		return skipped, ": " + result.Failure.Summary, nil
	case scenarios.Errored:
		return "", "", result.Failure
	}
	fresh, err := recordingOf(result.Trace, filepath.Base(dir), result.Simulated)
	if err != nil {
		return "", "", err
	}
	if err := fresh.save(out); err != nil {
		return "", "", err
	}
	if result.Failure != nil {
		return differs, ": " + result.Failure.Summary, nil //nolint:nilerr // A case that fails is a difference to show.
	}
	if len(stored) == 0 {
		return first, "", nil
	}
	if diff := difference(stored, fresh); diff != "" {
		return differs, " (- on file, + now)\n" + diff, nil
	}
	return same, "", nil
}
