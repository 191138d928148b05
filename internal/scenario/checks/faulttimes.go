package checks

import (
	"strings"
	"time"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/sim/trace"
)

// faultTimes says when the controller and the nodes were not free to work.
type faultTimes struct {
	// struck says that a fault on the controller has fired. The first did at began, and the last was over at ended.
	struck       bool
	began, ended time.Duration
	// resumed is the controller's first write after that, if there has been one.
	resumed time.Duration
	// frozen holds the nodes whose pods' statuses stand still. thawed is when the last came back.
	frozen map[string]bool
	thawed time.Duration
}

func (f *faultTimes) note(entry *trace.Entry) {
	var effect verbs.Effect
	if entry.Fault != nil {
		effect = verbs.EffectOf(*entry.Fault)
	}
	restarts := entry.Fault != nil && strings.HasPrefix(entry.Fault.Kind, "controller/")
	switch {
	case entry.Type == trace.Impaired, entry.Type == trace.Restored, effect.FailsRequest, restarts:
		if !f.struck {
			f.struck, f.began = true, entry.At
		}
		f.ended, f.resumed = entry.At, 0
	case effect.Begins&verbs.Frozen != 0:
		if f.frozen == nil {
			f.frozen = map[string]bool{}
		}
		f.frozen[entry.Fault.Object] = true
	case effect.Ends&verbs.Frozen != 0:
		delete(f.frozen, entry.Fault.Object)
		f.thawed = entry.At
	case f.struck && f.resumed == 0 && entry.Actor == trace.ActorController && !entry.Object.IsChatter():
		f.resumed = entry.At
	}
}

// backAt returns when the controller was at work again. It may first have had to wait for its lease, or to back off.
func (f *faultTimes) backAt() time.Duration {
	const longestLease = 90 * time.Second
	return max(f.ended, min(f.resumed, f.ended+longestLease+f.ended-f.began))
}
