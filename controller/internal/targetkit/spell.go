package targetkit

import (
	"time"

	"github.com/podsim/podsim/properties"
)

// Bounds for what passes too quickly for [Bound], such as a back-off of ten seconds.
const (
	// Prompt is how long a controller that has recovered from any disturbance may take to answer.
	Prompt = 5 * time.Second
	// Recovery is how long that recovery may take: the longest retry delay, and a request that times out.
	Recovery = 20 * time.Second
)

// Missed reports whether something that was due at a point of the run is late by more than
// allowed, although the controller has had that long since it recovered.
func Missed(s *properties.State, due, allowed time.Duration) bool {
	calm := s.Undisturbed()
	if calm < s.Entry.At {
		calm -= Recovery
	}
	return min(s.Entry.At-due, calm) > allowed
}

// A Spell is an unbroken stretch of a run during which something holds. The zero value has not begun.
type Spell struct {
	on    bool
	since time.Duration
}

// Update says whether it holds as of this entry.
func (p *Spell) Update(s *properties.State, holds bool) {
	if holds && !p.on {
		p.since = s.Entry.At
	}
	p.on = holds
}

// Length returns for how long it has held, up to this entry.
func (p *Spell) Length(s *properties.State) time.Duration {
	if !p.on {
		return 0
	}
	return s.Entry.At - p.since
}

// Outlasts reports whether the controller has let it go on for longer than allowed.
// Ask before Update, so that a late answer counts too.
func (p *Spell) Outlasts(s *properties.State, allowed time.Duration) bool {
	return p.on && Missed(s, p.since, allowed)
}
