package cli_test

import (
	"context"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/podsim/podsim/cmd/podsim/internal/cli"
)

const (
	// asPodsimVariable makes this executable podsim.
	asPodsimVariable = "PODSIM_TEST_MAIN"
	// diesAfterVariable has each worker killed once it has made so many writes to standard output.
	diesAfterVariable = "PODSIM_TEST_WORKER_DIES_AFTER"
)

// podsim starts this executable again for its workers.
func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, "--worker") && os.Getenv(asPodsimVariable) == "" {
		m.Run()
		return
	}
	if writes, err := strconv.Atoi(os.Getenv(diesAfterVariable)); err == nil {
		output := &mortalOutput{writes}
		output.dieIfSpent()
		os.Exit(cli.Run(context.Background(), os.Args, output, os.Stderr))
	}
	os.Exit(cli.Main())
}

type mortalOutput struct{ writesLeft int }

func (o *mortalOutput) Write(p []byte) (int, error) {
	o.writesLeft--
	defer o.dieIfSpent()
	return os.Stdout.Write(p)
}

func (o *mortalOutput) dieIfSpent() {
	if self, err := os.FindProcess(os.Getpid()); err == nil && o.writesLeft == 0 {
		_ = self.Kill()
	}
}
