package controller_test

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
)

var (
	seeds     = flag.Int("seeds", 120, "how many seeds TestASeedReplaysInAnotherProcess tries, spread over the controllers")
	backwards = flag.Bool("backwards", false, "try the seeds from the last")
	digests   = flag.Bool("digests", false, "print a digest of each seed's trace, and test nothing")
)

func TestMain(m *testing.M) {
	if flag.Parse(); !*digests {
		m.Run()
		return
	}
	var explorers []*explore.Explorer
	for _, target := range []*scenarios.Target{
		workspacetest.Target(), taskruntest.Target(), devworkspacetest.Target(), membersettest.Target(),
	} {
		explorers = append(explorers, explore.New(target, explore.Options{}))
	}
	lines := make([]string, *seeds)
	for i := range lines {
		if *backwards {
			i = len(lines) - 1 - i
		}
		result, err := explorers[i%len(explorers)].Run(context.Background(), uint64(i+1))
		digest := sha256.New()
		if err == nil {
			err = result.Trace.Write(digest)
		}
		if err != nil {
			panic(err)
		}
		lines[i] = fmt.Sprintf("%s, seed %d: %d entries, %x", result.Trace.Header.Target, i+1, len(result.Trace.Entries), digest.Sum(nil))
	}
	fmt.Print(strings.Join(lines, "\n"))
}

// The two processes differ in their number of threads, and in what they ran before each seed.
func TestASeedReplaysInAnotherProcess(t *testing.T) {
	var traces [2][]string
	var group errgroup.Group
	for i, threads := range []string{"1", "4"} {
		group.Go(func() error {
			process := exec.CommandContext(t.Context(), os.Args[0], "-digests",
				fmt.Sprint("-seeds=", *seeds), fmt.Sprint("-backwards=", i == 1))
			process.Env, process.Stderr = append(os.Environ(), "GOMAXPROCS="+threads), os.Stderr
			output, err := process.Output()
			traces[i] = strings.Split(string(output), "\n")
			return err
		})
	}
	if err := group.Wait(); err != nil || len(traces[0]) != *seeds || len(traces[1]) != *seeds {
		t.Fatalf("got %d and %d traces: %v", len(traces[0]), len(traces[1]), err)
	}
	for i, first := range traces[0] {
		if second := traces[1][i]; first != second {
			t.Errorf("the traces differ:\n%s\n%s", first, second)
		}
	}
}
