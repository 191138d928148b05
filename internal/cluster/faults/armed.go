package faults

import (
	"fmt"
	"sync/atomic"
)

// Armed is a fault that has been set.
type Armed struct {
	fired atomic.Bool
	// whyUnfired says why it has not fired, if more is known than that no request matched.
	whyUnfired atomic.Pointer[string]
}

// Fired reports whether the fault has had an effect.
func (a *Armed) Fired() bool { return a.fired.Load() }

// WhyUnfired says what kept the fault from firing: its After has not come, or the requests
// that matched could not fail in that way. It is "" if the fault fired, or if nothing matched.
func (a *Armed) WhyUnfired() string {
	if why := a.whyUnfired.Load(); why != nil && !a.Fired() {
		return *why
	}
	return ""
}

func (a *Armed) explain(format string, args ...any) {
	a.whyUnfired.Store(new(fmt.Sprintf(format, args...)))
}
