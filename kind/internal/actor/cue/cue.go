package cue

import "time"

// Where things are in an actor's image.
const (
	Program = "/podsim-actor"
	Scratch = "/scratch"
)

// What an actor reports, as a POST beneath its URL.
const (
	// Leaving says that it is about to exit by itself.
	Leaving = "leaving"
	// Squeeze asks for a memory limit small enough to run into.
	Squeeze = "squeeze"
	// Starved says that the kernel has killed its child. The answer comes once the runtime knows.
	Starved = "starved"
)

// The paths on which an actor answers probes.
const (
	Readiness = "/readiness"
	Liveness  = "/liveness"
	Startup   = "/startup"
)

// Part is how one start of a container goes.
type Part struct {
	// ProbePort is zero for a container without probes.
	ProbePort   int
	MessagePath string
	// Message and Logs are written at the start, so that they are there however it ends.
	Message, Logs  string
	ReadyAfter     time.Duration
	StartedAfter   time.Duration
	UnhealthyAfter *time.Duration
	// Probes overrides what probes answer, by path.
	Probes map[string]bool
	// Held keeps After from counting until a Cue releases it.
	Held  bool
	After time.Duration
	// Then happens once After has passed.
	Then   Cue
	OnTerm OnTerm
}

// Cue is something for an actor to do now. The zero value does nothing.
type Cue struct {
	Release bool
	Probes  map[string]bool
	// FillDisk writes enough for the kubelet to evict the pod, and from then on waits to be killed.
	FillDisk bool
	// Starve runs a child into the memory limit, before any Exit.
	Starve bool
	Exit   *Exit
}

// Exit is how the process ends.
type Exit struct {
	Code    int
	Message string
	// Killed stands for a process that the kernel ended, rather than one that left by itself.
	Killed bool
}

// OnTerm is what the process does on SIGTERM.
type OnTerm struct {
	Ignore bool
	After  time.Duration
	Exit   Exit
}

// DiskLimit is the ephemeral storage limit, in bytes, that FillDisk goes past.
const DiskLimit = 4 << 20
