package kubeletfake

import "github.com/podsim/podsim/internal/script"

// PodScript says how the pods that it matches behave from their start. Of several, the first that
// matches a pod wins.
//
// Unscripted, a container starts, passes its probes, keeps running and exits 0 on SIGTERM; a plain
// init container exits 0 after a second.
type PodScript struct {
	Match Match `json:"match,omitempty"`
	// Reject makes the kubelet refuse to admit the pod with this reason, such as "OutOfcpu".
	Reject string `json:"reject,omitempty"`
	// RejectMessage is what the kubelet says of it, after "Pod was rejected: ". Each reason that a kubelet has, has a default.
	RejectMessage string `json:"rejectMessage,omitempty"`
	// Sandbox makes the pod's network fail to be set up.
	Sandbox *Setup `json:"sandbox,omitempty"`
	// Volumes is keyed by a volume's name or a glob, and makes those fail to mount. One with no Error
	// says that the volume mounts, where that depends on the node.
	Volumes map[string]Setup `json:"volumes,omitempty"`
	// Containers is keyed by a container's name or a glob. A bare "*" leaves init and ephemeral containers out.
	Containers map[string]ContainerScript `json:"containers,omitempty"`
	// Images is keyed by an image or a glob. It wins over Containers, and follows an image swap.
	Images map[string]ContainerScript `json:"images,omitempty"`
	// Default marks a script that others build on: whatever a pod's own script leaves out of a
	// container, it takes from the first default that matches. A default need not match any pod.
	Default bool `json:"-"`

	// base is that default, in a script that a Matcher has handed out.
	base *PodScript
}

// Match selects pods. The zero value selects all.
type Match struct {
	// Name is a pod's name or a glob.
	Name string `json:"name,omitempty"`
	// Labels must all be on the pod.
	Labels map[string]string `json:"labels,omitempty"`
	// Nth keeps only the nth pod, counted from 1, of those that Name and Labels select.
	Nth int `json:"nth,omitempty"`
}

// How one container behaves. These are aliases, since the kind backend's real containers read the same types.
type (
	// ContainerScript says how one container behaves: Pull, Runs, OnTerm, PreStop, PostStart, RunsAsRoot, Uses and Answers.
	ContainerScript = script.ContainerScript
	// Pull says how pulling a container's image goes: Error, Times, Secret and Takes.
	Pull = script.Pull
	// Setup says how a sandbox or a volume fails: Error and Times.
	Setup = script.Setup
	// Usage is how much of its node a container uses: Memory and Disk.
	Usage = script.Usage
	// PullError is a way for a registry to fail a pull.
	PullError = script.PullError
	// Run says how one start of a container goes: whether it ends, when and how, and what its probes answer.
	Run = script.Run
	// OOMVictim is the process that the kernel kills when a container runs out of memory.
	OOMVictim = script.OOMVictim
	// WaitFor is what a Run waits for before its time counts: an Annotation, or the exit of a Container, perhaps with a given code.
	WaitFor = script.WaitFor
	// Ending is how a Run ends if the container that it waits for exits with another code: After, Exit and Message.
	Ending = script.Ending
	// OnTerm says what a process does on SIGTERM: After, Exit, Message, or Ignore.
	OnTerm = script.OnTerm
	// Hook says how a lifecycle hook goes: Takes, Exit and Output.
	Hook = script.Hook
	// Answer is what a running container replies to an HTTP call or a command. A kubelet only carries it; a scenario's run gives it.
	Answer = script.Answer
	// HTTPMatch selects the HTTP calls that an Answer is for: Port, Method, Path, Query and Body.
	HTTPMatch = script.HTTPMatch
)

// The ways in which a pull can fail.
const (
	PullNotFound     = script.PullNotFound
	PullUnauthorized = script.PullUnauthorized
	PullRefused      = script.PullRefused
	PullUnavailable  = script.PullUnavailable
	PullCertificate  = script.PullCertificate
	PullRateLimited  = script.PullRateLimited
)

// The processes that can be killed for want of memory.
const (
	OOMMain  = script.OOMMain
	OOMChild = script.OOMChild
)
