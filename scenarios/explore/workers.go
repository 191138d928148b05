package explore

import (
	"context"
	"errors"
	"os"
	"strconv"
	"sync"

	"github.com/podsim/podsim/internal/cluster/gobuild"
	"github.com/podsim/podsim/internal/explore/campaign"
	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/internal/subprocess"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/internal/testname"
	"github.com/podsim/podsim/sim"
)

// workerVariable tells a worker which call of [Check] it serves.
const workerVariable = "PODSIM_WORKER_OF"

// calls counts those of each test that is running.
var calls = struct {
	sync.Mutex
	byTest map[string]int
}{byTest: map[string]int{}}

// nextCall names a call of [Check] in a way that holds when its test is run again alone.
func nextCall(t T) string {
	calls.Lock()
	defer calls.Unlock()
	name := t.Name()
	if test, ok := t.(interface{ Cleanup(func()) }); ok && calls.byTest[name] == 0 {
		test.Cleanup(func() {
			calls.Lock()
			defer calls.Unlock()
			delete(calls.byTest, name)
		})
	}
	calls.byTest[name]++
	return strconv.Itoa(calls.byTest[name]) + " " + name
}

func workers(t T, call string, target *scenarios.Target, backend sim.Backend) (func(context.Context) (campaign.Worker, error), error) {
	if backend != nil && !backend.Capabilities().VirtualClock {
		return nil, errors.New("several Processes need a backend with a virtual clock")
	}
	err := gobuild.All(t.Context(), &target.Controller, true)
	return campaign.Process(testname.Filter(t.Name(), "test."), []string{workerVariable + "=" + call, campaign.OneCore}), err
}

func isWorker() bool { return os.Getenv(workerVariable) != "" }

// serveIfCalled ends the test once it has served, so that its clean-up runs and nothing else does. Nobody reads how it ends.
func serveIfCalled(t T, call string, target *scenarios.Target, o explorer.Options) {
	if os.Getenv(workerVariable) == call {
		t.Fatalf("the worker is done: %v", campaign.Serve(subprocess.EndWithParent(t.Context(), 0), target, o, os.Stdin))
	}
}
