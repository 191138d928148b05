//go:build !unix

package bubble

import "time"

var processStart = time.Now()

// cpuTime stands in real time for processor time.
func cpuTime() time.Duration { return time.Since(processStart) }
