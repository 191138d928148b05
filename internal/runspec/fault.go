package runspec

import "time"

// A Request selects requests of the controller. An empty field matches any,
// except that Events and Leases match only when they are named.
type Request struct {
	Verb Verb `json:"verb,omitempty"`
	// Resource is a plural, with its group and its subresource if wanted: "pods", "deployments.apps/status".
	Resource string `json:"resource,omitempty"`
	// Nth, counted from 1, passes over the matching requests before it.
	Nth int `json:"nth,omitempty"`
}

// A Verb is an API verb.
type Verb string

// The verbs that a [Request] can name.
const (
	Get              Verb = "get"
	List             Verb = "list" // matches an informer's streaming list too
	Watch            Verb = "watch"
	Create           Verb = "create" // matches a server-side apply that creates too
	Update           Verb = "update" // matches patches too
	Patch            Verb = "patch"
	Delete           Verb = "delete"
	DeleteCollection Verb = "deletecollection"
	Write            Verb = "write" // any verb that is not a read
)

// Values lists the valid values.
func (Verb) Values() []string {
	return []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "write"}
}

// An APIFault fails the controller's next matching requests.
type APIFault struct {
	Verb     Verb    `json:"verb,omitempty"`
	Resource string  `json:"resource,omitempty"`
	Fault    Failure `json:"fault,omitempty"` // default Error
	Times    int     `json:"times,omitempty"` // default 1
	// After holds the fault back until such a request has succeeded.
	After *Request `json:"after,omitempty"`
}

// A Failure is a way for a request to fail.
type Failure string

// The ways in which a request can fail.
const (
	// Error is a 500.
	Error Failure = "error"
	// Conflict makes a competing write, and fires if the server then refuses the request. It passes
	// over requests that no such write can fail, such as a patch that carries no resourceVersion.
	Conflict Failure = "conflict"
	// Throttle is a 429 after a second, which client-go does not retry.
	Throttle Failure = "throttle"
	// Timeout is a 504 after five seconds. The request has no effect.
	Timeout Failure = "timeout"
	// LostResponse lets the request take effect, and then the connection is reset.
	LostResponse Failure = "lostResponse"
)

// Values lists the valid values.
func (Failure) Values() []string {
	return []string{"error", "conflict", "throttle", "timeout", "lostResponse"}
}

// A WatchFault makes the controller's cache stale. Exactly one of Lag, Hold
// and Release is set.
type WatchFault struct {
	// Resource is a plural, with its group if wanted: "deployments.apps". Empty means all.
	Resource string `json:"resource,omitempty"`
	// Lag delays every event until the fault is cleared.
	Lag time.Duration `json:"lag,omitempty"`
	// Hold delivers nothing until a Release.
	Hold    bool     `json:"hold,omitempty"`
	Release Release  `json:"release,omitempty"`
	After   *Request `json:"after,omitempty"`
}

// A Release is a way to end a hold.
type Release string

// The ways to end a hold.
const (
	ReleaseAll    Release = "all"    // replay what was missed
	ReleaseLatest Release = "latest" // make the cache list again
)

// Values lists the valid values.
func (Release) Values() []string { return []string{"all", "latest"} }

// A ControllerFault stops or starts the controller.
type ControllerFault struct {
	Action ControllerAction `json:"action"`
	// After holds the action back until such a request has taken effect. A
	// controller that ends then never sees the response.
	After *Request `json:"after,omitempty"`
}

// A ControllerAction is something that happens to the controller's process.
type ControllerAction string

// What can happen to the controller. It always starts with empty memory.
const (
	Restart ControllerAction = "restart" // told to stop, then started
	Crash   ControllerAction = "crash"   // killed, then started
	Stop    ControllerAction = "stop"
	Start   ControllerAction = "start"
)

// Values lists the valid values.
func (ControllerAction) Values() []string { return []string{"restart", "crash", "stop", "start"} }

// Armed is a fault that has been set.
type Armed interface {
	// Fired reports whether the fault has had an effect.
	Fired() bool
	// WhyUnfired says what kept the fault from firing. It is "" if the fault fired, or if no request matched.
	WhyUnfired() string
}
