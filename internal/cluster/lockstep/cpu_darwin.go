package lockstep

import "time"

// processorTime has no source here without cgo. Half of the real time allows for a busy machine.
func processorTime(int) time.Duration { return realClock() / 2 }
