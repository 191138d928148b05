package explore_test

import (
	"context"
	"fmt"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/scenarios/explore"
)

// Inside go test, explore.Check(t, target, explore.Options{}) does all this.
func ExampleExplorer_Try() {
	explorer := explore.New(onepod.Target(onepod.Flaws{Misread: blindToOOM}), explore.Options{})
	for seed := uint64(1); seed <= 1000; seed++ {
		outcome, err := explorer.Try(context.Background(), seed, nil)
		if err != nil {
			panic(err)
		}
		if outcome.Finding != nil {
			fmt.Println(outcome.Finding.Invariant)
			break
		}
	}
	// Output: running-has-a-pod
}
