package kind_test

import (
	"context"
	"fmt"
	"log"

	"github.com/podsim/podsim/kind"
	"github.com/podsim/podsim/scenarios"
)

// This needs Docker, so "go test" only compiles it.
func Example() {
	loaded, err := scenarios.Load("e2e/testdata/causes.yaml")
	if err != nil {
		log.Fatal(err)
	}
	backend := kind.New(kind.Options{Workers: 1})
	for _, scenario := range loaded {
		result := scenarios.Run(context.Background(), scenario, scenarios.RunOptions{Backend: backend})
		fmt.Print(result.Report(""))
	}
	if err := backend.Close(); err != nil {
		log.Fatal(err)
	}
}
