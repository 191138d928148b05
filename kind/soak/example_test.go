package soak_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/kind/soak"
)

// With no Backend, a soak runs in memory, on a virtual clock.
func Example() {
	report, err := soak.Run(context.Background(), workspacetest.Target(), soak.Options{
		Duration: time.Minute, Objects: 3, Weights: map[string]int{"node": 0},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Result.Verdict, len(report.Rounds), report.Left)
	// Output: passed 1 []
}
