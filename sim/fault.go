package sim

import "github.com/podsim/podsim/internal/runspec"

type (
	// An APIFault fails the controller's next matching requests.
	APIFault = runspec.APIFault
	// A WatchFault makes the controller's cache stale.
	WatchFault = runspec.WatchFault
	// A ControllerFault stops or starts the controller.
	ControllerFault = runspec.ControllerFault
	// A Request selects requests of the controller.
	Request = runspec.Request
	// A Verb is an API verb.
	Verb = runspec.Verb
	// A Failure is a way for a request to fail.
	Failure = runspec.Failure
	// A Release is a way to end a hold.
	Release = runspec.Release
	// A ControllerAction is something that happens to the controller's process.
	ControllerAction = runspec.ControllerAction
)

// The verbs that a [Request] can name.
const (
	Get              = runspec.Get
	List             = runspec.List
	Watch            = runspec.Watch
	Create           = runspec.Create
	Update           = runspec.Update
	Patch            = runspec.Patch
	Delete           = runspec.Delete
	DeleteCollection = runspec.DeleteCollection
	Write            = runspec.Write
)

// The ways in which a request can fail.
const (
	Error        = runspec.Error
	Conflict     = runspec.Conflict
	Throttle     = runspec.Throttle
	Timeout      = runspec.Timeout
	LostResponse = runspec.LostResponse
)

// The ways to end a hold: replay what was missed, or make the cache list again.
const (
	ReleaseAll    = runspec.ReleaseAll
	ReleaseLatest = runspec.ReleaseLatest
)

// What can happen to the controller. It always starts with empty memory.
const (
	Restart = runspec.Restart
	Crash   = runspec.Crash
	Stop    = runspec.Stop
	Start   = runspec.Start
)
