package lockstep

import (
	"time"

	"golang.org/x/sys/unix"
)

func processorTime(pid int) time.Duration {
	const schedulerClock = 2 // as clock_getcpuclockid makes it
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano())
}
