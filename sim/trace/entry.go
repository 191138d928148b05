package trace

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Version is the format version that [Trace.Write] writes.
const Version = 1

// Actors that every run has. Stand-ins write under their own names.
const (
	ActorController = "controller" // the controller under test
	ActorKubelet    = "kubelet"
	ActorScenario   = "scenario" // steps, actions and set-up
	ActorRival      = "rival"    // the competing write behind an injected conflict
)

// A Trace is the whole record of one run.
type Trace struct {
	Header  Header
	Entries []Entry

	// uncounted is set if it was read from a file that did not count its entries. Nobody can vouch for a count then.
	uncounted bool
}

// A Header says which run a trace records.
type Header struct {
	Version  int       `json:"version"`
	Seed     uint64    `json:"seed"`
	Backend  string    `json:"backend"`
	Scenario string    `json:"scenario"`
	Target   string    `json:"target,omitempty"`
	Start    time.Time `json:"start"` // the cluster's clock when the run began
	// Options are those that the target was given, defaults included.
	Options map[string]string `json:"options,omitempty"`
}

// A Type tells what an [Entry] records.
type Type string

// The types of entry.
const (
	Added    Type = "ADDED"
	Modified Type = "MODIFIED"
	Deleted  Type = "DELETED"

	StepBegan  Type = "STEP"     // Step is set
	FaultFired Type = "FAULT"    // Fault is set
	Impaired   Type = "IMPAIRED" // the controller is down, its cache is held or lags, or a fault holds a call
	Restored   Type = "RESTORED" // no longer so
	Misbehaved Type = "DEFECT"   // Defect is set
	Refused    Type = "REFUSED"  // Refusal is set
	Gap        Type = "GAP"      // a watch broke on a live cluster: versions are missing from here on
	Resynced   Type = "RESYNCED" // the record is whole again
	Settling   Type = "SETTLING" // the steps are over and faults are lifted
	Settled    Type = "SETTLED"  // all that should eventually hold must hold now
)

// A Change is one stored write. For a deletion, Object is the last version.
type Change struct {
	Type     Type
	Actor    string
	Object   *Object
	Previous *Object // nil for Added
}

// An Entry is one line of a trace. Object is nil unless it records a change.
type Entry struct {
	At time.Duration // since the run began
	Change
	Step   *Step
	Fault  *Fault
	Defect *Defect
	// Refusal says what was kept from happening, or asked in vain: "manager could not connect to example.com:443".
	Refusal string
}

// A Step is a scenario's step.
type Step struct {
	Number int    `json:"number"` // from 1
	Verb   string `json:"verb"`
	Text   string `json:"text"` // the step as one line of YAML
}

// A Fault is a cause that took effect.
type Fault struct {
	// Kind is the verb, then its variety if it has any: "oomKill", "kill/sandbox",
	// "evict/api", "node/reboot", "api/conflict", "watch/lag", "controller/crash",
	// "delete/force", "do/stop".
	Kind      string    `json:"kind"`
	Object    string    `json:"object,omitempty"` // Kind/name of what it struck
	UID       types.UID `json:"uid,omitempty"`
	Container string    `json:"container,omitempty"`
	Detail    string    `json:"detail,omitempty"`
}

// A DefectKind is a way to misbehave that no object shows.
type DefectKind string

// The kinds of defect.
const (
	Panic   DefectKind = "panic"
	HotLoop DefectKind = "hot-loop"
	Hang    DefectKind = "hang"
	Leak    DefectKind = "goroutine-leak"
	Exit    DefectKind = "exit" // the controller ended without being told to
)

// A Defect is misbehaviour of the controller that the harness saw directly.
type Defect struct {
	Kind    DefectKind `json:"kind"`
	Summary string     `json:"summary"`
	// Evidence is stacks or output. It differs from run to run, so it is not stored.
	Evidence string `json:"-"`
}
