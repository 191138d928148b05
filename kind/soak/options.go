package soak

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// Defaults of [Options].
const (
	DefaultObjects = 10
	DefaultNodes   = 2
	DefaultStorm   = 3 * time.Minute
	DefaultPace    = 2 * time.Second
)

// Options say how to soak a target.
type Options struct {
	// Backend defaults to [sim.Memory].
	Backend sim.Backend
	// Duration is how long storms go on, by the backend's clock. The last calm comes on top.
	Duration time.Duration
	// Seed picks the faults. On a real clock what they strike also depends on timing.
	Seed uint64
	// Objects is how many of the target's objects are kept alive in a storm. If the target avoids "create", the default is one.
	Objects int
	// Nodes is how many nodes there are.
	Nodes int
	// Storm is the length of each storm, and Pace the mean pause between faults in it.
	Storm, Pace time.Duration
	// Calm is how long converging may take. The default is the target's Settle.
	Calm time.Duration
	// Weights change how often faults are chosen, by the names that [Faults] lists. A name without
	// its variety, such as "node", stands for all varieties. Zero turns a fault off.
	Weights map[string]int
	// TargetOptions are handed to the target, as a scenario's options are.
	TargetOptions map[string]string
	// KeepGoing goes on after a violation. Each symptom is reported once, and then only counted.
	KeepGoing bool
	// Expected are scenarios, of which those count that have this target and an ExpectFailure. A violation
	// with the symptom of one is counted, and neither ends the soak nor fails it.
	Expected []*scenarios.Scenario
	// Found, if set, is given the report of each finding that is not expected, as it is made. An error ends the soak.
	Found func(*Report) error
	// Progress, if set, is written a line every quarter of a minute and after each round.
	Progress io.Writer
}

func (o *Options) complete(target *scenarios.Target) error {
	switch {
	case target == nil || len(target.Sample) == 0:
		return errors.New("a soak needs a target with a sample to make objects from")
	case o.Duration <= 0:
		return errors.New("a soak needs a duration")
	case min(o.Objects, o.Nodes) < 0 || min(o.Storm, o.Pace, o.Calm) < 0:
		return errors.New("a soak's objects, nodes, storm, pace and calm cannot be negative")
	}
	if target.Exploration.Avoids("create") {
		o.Objects = cmp.Or(o.Objects, 1)
	}
	o.Objects = cmp.Or(o.Objects, DefaultObjects)
	o.Nodes = cmp.Or(o.Nodes, max(DefaultNodes, target.Nodes))
	o.Storm, o.Pace = cmp.Or(o.Storm, DefaultStorm), cmp.Or(o.Pace, DefaultPace)
	if o.Backend == nil {
		o.Backend = sim.Memory()
	}
	o.Progress = cmp.Or(o.Progress, io.Discard)
	return nil
}
