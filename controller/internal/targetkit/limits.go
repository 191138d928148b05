package targetkit

import "time"

const (
	// ResponseTime is how long an undisturbed controller may take to answer what it is shown. It is far below
	// every default time-out, so that none of them can hide a miss.
	ResponseTime = time.Minute
	// QuickResponseTime takes its place for what passes too soon, such as a back-off of ten seconds.
	QuickResponseTime = 5 * time.Second
	// RetryTime is how long a failed request may delay a reference controller: its longest retry delay, and a time-out.
	RetryTime = 20 * time.Second
)
