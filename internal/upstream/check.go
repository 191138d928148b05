package upstream

import (
	"errors"
	"sync"
)

// CheckControllerRuntime reports whether podsim can order a manager's controllers, and see them panic.
var CheckControllerRuntime = sync.OnceValue(func() error {
	return errors.Join(checkControllerType(), checkPanicLog())
})

// PrepareVirtualClock makes this process fit for seeded runs in a synctest bubble, and reports whether it is.
// It changes the process for good, and must be called outside any bubble.
var PrepareVirtualClock = sync.OnceValue(func() error {
	if err := checkGoroutineDumps(); err != nil {
		return err // The other checks need a bubble that works.
	}
	return errors.Join(dropErrorBackoff(), enableRandSeed(), checkBroadcaster(), checkPanicLog())
})
