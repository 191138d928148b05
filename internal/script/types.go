package script

import "time"

// ContainerScript says how one container behaves.
type ContainerScript struct {
	Pull *Pull `json:"pull,omitempty"`
	// Runs has one entry for each start. The last one repeats.
	Runs   []Run   `json:"runs,omitempty"`
	OnTerm *OnTerm `json:"onTerm,omitempty"`
	// PreStop and PostStart say how a hook in the pod's spec goes. They add no hook.
	PreStop   *Hook `json:"preStop,omitempty"`
	PostStart *Hook `json:"postStart,omitempty"`
	// RunsAsRoot says whether the image's user is root, which runAsNonRoot refuses. The default is
	// true of the stock images alpine, busybox, debian and ubuntu, and false of all others.
	RunsAsRoot *bool `json:"runsAsRoot,omitempty"`
	// Uses is what it takes of its node while it runs. Under pressure, that decides when its pod is evicted.
	Uses *Usage `json:"uses,omitempty"`
	// Answers say what it replies to HTTP calls and commands while it runs. The first that matches wins.
	Answers []Answer `json:"answers,omitempty"`
}

// Usage is how much a container uses, as quantities such as "900Mi". Each is 1Mi by default.
type Usage struct {
	Memory string `json:"memory,omitempty"`
	Disk   string `json:"disk,omitempty"`
}

// Setup says how a part of a pod's setup fails: the making of its sandbox, or the mounting of a volume.
type Setup struct {
	// Error is what the network plugin or the volume's driver says.
	Error string `json:"error,omitempty"`
	// Times is how many attempts fail before one works. Zero means all of them.
	Times int `json:"times,omitempty"`
}

// PullError is a way for a registry to fail a pull.
type PullError string

// The ways in which a pull can fail.
const (
	PullNotFound     PullError = "notFound"
	PullUnauthorized PullError = "unauthorized"
	PullRefused      PullError = "refused"
	PullUnavailable  PullError = "unavailable"
	PullCertificate  PullError = "certificate"
	PullRateLimited  PullError = "rateLimited"
)

// Values lists the valid values.
func (PullError) Values() []string {
	return []string{
		string(PullNotFound), string(PullUnauthorized), string(PullRefused), string(PullUnavailable),
		string(PullCertificate), string(PullRateLimited),
	}
}

// Pull says how pulling a container's image goes. Without one, the image is on the node already.
type Pull struct {
	Error PullError `json:"error,omitempty"`
	// Times is how many pulls fail with Error before one works. Zero means all of them.
	Times int `json:"times,omitempty"`
	// Secret is the pull secret that the registry wants. A pull is unauthorized unless the pod lists it, and it exists.
	Secret string `json:"secret,omitempty"`
	// Takes is how long each pull lasts.
	Takes time.Duration `json:"takes,omitempty"`
}

// OOMVictim is the process that the kernel kills when a container runs out of memory.
type OOMVictim string

// The processes that can be killed for want of memory.
const (
	OOMMain  OOMVictim = "main"
	OOMChild OOMVictim = "child"
)

// Values lists the valid values.
func (OOMVictim) Values() []string { return []string{string(OOMMain), string(OOMChild)} }

// Run says how one start of a container goes. It keeps running unless Exit, StartError or an
// OOMKill of the main process ends it. After with none of these means an exit with 0.
type Run struct {
	// After is how long it runs before Exit or OOMKill happens.
	After time.Duration `json:"after,omitempty"`
	Exit  *int32        `json:"exit,omitempty"`
	// Message is what it writes to its termination message file.
	Message string `json:"message,omitempty"`
	// Logs is what it prints, which the policy FallbackToLogsOnError reads.
	Logs string `json:"logs,omitempty"`
	// OOMKill of a child leaves the main process to run on, or to end with Exit.
	OOMKill OOMVictim `json:"oomKill,omitempty"`
	// CreateError is why the runtime cannot create the container. No restart is counted, and the next attempt takes the next Run.
	CreateError string `json:"createError,omitempty"`
	// StartError is why the runtime cannot start the process.
	StartError string `json:"startError,omitempty"`
	// ReadyAfter is when its readiness and startup probes begin to pass.
	ReadyAfter time.Duration `json:"readyAfter,omitempty"`
	// StartedAfter is when its startup probe begins to pass, if not at ReadyAfter.
	StartedAfter *time.Duration `json:"startedAfter,omitempty"`
	// UnhealthyAfter is when its liveness probe begins to fail.
	UnhealthyAfter *time.Duration `json:"unhealthyAfter,omitempty"`
	// WaitFor holds After back.
	WaitFor *WaitFor `json:"waitFor,omitempty"`
}

// OnTerm says what a process does on SIGTERM.
type OnTerm struct {
	After time.Duration `json:"after,omitempty"`
	Exit  int32         `json:"exit,omitempty"`
	// Message is what it writes to its termination message file as it exits.
	Message string `json:"message,omitempty"`
	// Ignore leaves it running until it is killed at the end of the grace period.
	Ignore bool `json:"ignore,omitempty"`
}

// Hook says how a lifecycle hook goes.
type Hook struct {
	Takes time.Duration `json:"takes,omitempty"`
	Exit  int32         `json:"exit,omitempty"`
	// Output is what it prints, which the kubelet quotes if a postStart hook fails.
	Output string `json:"output,omitempty"`
}
