package upstream

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
)

// deadlockText begins the panic with which synctest reports goroutines that are blocked for good.
const deadlockText = "deadlock:"

// RunInBubble calls f in a new synctest bubble, and reports whether goroutines were left blocked in it for good.
// f must recover its own panics.
func RunInBubble(f func()) (deadlocked bool, err error) {
	defer func() {
		switch value := recover(); {
		case value == nil:
		case strings.HasPrefix(fmt.Sprint(value), deadlockText):
			deadlocked = true
		default:
			err = goRuntime.Mismatch("synctest.Test to take a blank testing.T, but it panicked: %v", value)
		}
	}()
	// synctest wants a T only as a parent to report to, and nothing here reports.
	// With a blank one, commands, benchmarks and Ginkgo specs need none of their own.
	synctest.Test(new(testing.T), func(*testing.T) { f() })
	return false, nil
}
