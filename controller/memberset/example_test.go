package memberset_test

import (
	"fmt"
	"time"

	"github.com/podsim/podsim/controller/memberset"
)

func ExampleConfig_Validate() {
	config := memberset.DefaultConfig()
	config.FailureWindow.Duration = time.Hour
	fmt.Println(config.Validate())
	config.Retention.Duration = 2 * time.Hour
	fmt.Println(config.Validate())
	// Output:
	// retention must not be shorter than failureWindow or crashWindow
	// <nil>
}
