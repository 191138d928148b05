package targetkit

import (
	"fmt"
	"time"

	"github.com/podsim/podsim/properties"
)

// Bound is how long an undisturbed controller may take to answer what it is shown. It is far below
// every default time-out, so that none of them can hide a miss.
const Bound = time.Minute

// A Deadline watches for how long the controller has owed something. The zero value is ready for use.
type Deadline struct {
	owed  error
	since time.Duration
}

// Check takes what is owed as of this entry, and returns what was owed for longer than [Bound].
// A debt counts even if this very entry pays it.
func (d *Deadline) Check(s *properties.State, owed error) error {
	if d.owed == nil {
		d.since = s.Entry.At
	} else if waited := min(s.Entry.At-d.since, s.Undisturbed()); waited > Bound {
		return fmt.Errorf("%w, after %s without disturbance", d.owed, waited.Round(time.Second))
	}
	d.owed = owed
	return nil
}

// Promptly is the guarantee that owed does not fail of an existing subject for longer than [Bound],
// nor when the run has settled.
func Promptly(name, guarantee string, owed properties.Check) properties.Invariant {
	return properties.Invariant{
		Name:       name,
		Guarantee:  guarantee,
		Eventually: owed,
		Monitor: func() properties.Check {
			var deadline Deadline
			return func(s *properties.State) error {
				if !s.Exists {
					return deadline.Check(s, nil)
				}
				return deadline.Check(s, owed(s))
			}
		},
	}
}
