package protocol

import (
	"time"

	"github.com/podsim/podsim/internal/script"
)

// Where things are in a stub's image.
const (
	Program = "/podsim-stub"
	Scratch = "/scratch"
)

// What a stub asks of podsim, as a POST beneath its URL.
const (
	// NoteExit says that it is about to exit by itself, with the code in the parameter ExitCodeParam.
	NoteExit = "note-exit"
	// LimitMemory asks for a memory limit small enough to run into.
	LimitMemory = "limit-memory"
	// AwaitOOM is answered once the runtime knows that the kernel has killed the stub's child.
	AwaitOOM = "await-oom"
)

// VolumePrefix begins the name of a volume that podsim adds to a pod, to fail in the place of the pod's own.
const VolumePrefix = "podsim-"

// ExitCodeParam is in the query of a NoteExit.
const ExitCodeParam = "code"

// ProbePaths are where a stub answers each probe.
var ProbePaths = map[script.ProbeKind]string{script.Readiness: "/readiness", script.Liveness: "/liveness", script.Startup: "/startup"}

// DiskLimit is the ephemeral storage limit, in bytes, that FillDisk goes past.
const DiskLimit = 4 << 20

// Start is all that a stub needs for one start of its container.
type Start struct {
	Script script.Process
	// ProbePort is zero for a container without probes.
	ProbePort   int
	MessagePath string
	// Ports are those to listen on, each with the time after which it opens.
	Ports map[int32]time.Duration
	// Probes are answers that earlier Commands have set. They win over the script.
	Probes map[script.ProbeKind]bool
}

// Command is something for a stub to do now. The zero value does nothing.
type Command struct {
	// EndWait says that what the script waits for has happened.
	EndWait bool
	// OtherWay comes with EndWait if the container that it waited for has exited with another code.
	OtherWay bool
	Probes   map[script.ProbeKind]bool
	// FillDisk writes enough for the kubelet to evict the pod, and from then on waits to be killed.
	FillDisk bool
	// OOMKill ends the process for want of memory.
	OOMKill bool
	Exit    *Exit
}

// Exit is how the process ends.
type Exit struct {
	Code    int32
	Message string
}
