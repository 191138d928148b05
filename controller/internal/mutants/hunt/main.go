package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"

	"github.com/podsim/podsim/controller/internal/mutants"
	"github.com/podsim/podsim/scenarios"
)

// mutated holds each mutant's target, by its ID. A file in the overlay fills it.
var mutated = map[string]func() *scenarios.Target{}

func main() {
	log.SetFlags(0)
	runs := flag.Uint64("runs", 600, "how many generated runs a mutant gets")
	first := flag.Uint64("seed", 1, "the seed of the first run")
	only := flag.String("worker", "", "hunt the mutant of this `ID` alone, and print the result as JSON")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *only, budget{*first, *runs})
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, only string, b budget) error {
	all, err := mutants.Load(os.DirFS("."), "")
	if err != nil {
		return err
	}
	var results []result
	for _, m := range all {
		if m.ID() == only {
			found, err := hunt(ctx, m, b)
			if err != nil {
				return err
			}
			return json.NewEncoder(os.Stdout).Encode(found)
		}
		if mutated[m.ID()] != nil {
			results = append(results, result{Mutant: m})
		}
	}
	if len(results) == 0 || only != "" {
		return fmt.Errorf("this build holds no such mutant: run make mutants")
	}
	huntAll(ctx, results)
	printTable(os.Stdout, results)
	return judge(results)
}

// huntAll gives each mutant a process, since runs take turns within one and a mutant may well crash it.
func huntAll(ctx context.Context, results []result) {
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var workers sync.WaitGroup
	for i := range results {
		slots <- struct{}{}
		workers.Go(func() {
			r := &results[i]
			r.Err = inWorker(ctx, r)
			log.Printf("%s: %s", r.Mutant.ID(), r.summary())
			<-slots
		})
	}
	workers.Wait()
}

func inWorker(ctx context.Context, r *result) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var complaints bytes.Buffer
	args := append([]string{"-worker", r.Mutant.ID()}, os.Args[1:]...)
	worker := exec.CommandContext(ctx, self, args...) //nolint:gosec // It runs itself.
	worker.Env, worker.Stderr = append(os.Environ(), "GOMAXPROCS=1", "GOGC=400"), &complaints
	out, err := worker.Output()
	if err != nil {
		return fmt.Errorf("%w: %s", err, &complaints)
	}
	r.CPU = worker.ProcessState.UserTime() + worker.ProcessState.SystemTime()
	return json.Unmarshal(out, &r.catch)
}
