package devworkspace_test

import (
	"fmt"

	"github.com/podsim/podsim/controller/devworkspace"
)

func ExampleConfig_Validate() {
	config := devworkspace.DefaultConfig()
	config.IgnoredReasons = []string{"FailedScheduling"} // the cluster adds nodes on demand
	fmt.Println(config.Validate())
	config.ProgressTimeout.Duration = 0
	fmt.Println(config.Validate())
	// Output:
	// <nil>
	// every duration must be longer than zero
}
