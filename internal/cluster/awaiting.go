package cluster

import (
	"math"
	"time"
)

// serveUntil runs calls, which wait on the controller, for a client of podsim's own under virtual time. That client mostly
// is the driver itself, in a step. So its goroutine takes the driver's place, and gives turns to the controller alone:
// the steppers wait, as they do for a real API server.
func (d *driver) serveUntil(calls func()) {
	done := make(chan struct{})
	start := func() {
		go func() {
			defer close(done)
			calls()
		}()
	}
	select {
	case d.driving <- struct{}{}:
		start()
	default: // Another goroutine drives, and may stop at any time.
		start()
		select {
		case d.driving <- struct{}{}:
		case <-done:
			return
		}
	}
	defer func() { <-d.driving }()
	for {
		d.settle()
		select {
		case <-done:
			return
		default:
		}
		if d.gate.Release(math.MaxUint64) {
			time.Sleep(turnTime)
		} else {
			d.idle(longestSleep, done)
		}
	}
}
