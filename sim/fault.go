package sim

import "github.com/podsim/podsim/internal/runspec"

// An APIFault fails the controller's next requests that match Verb and Resource, as a [Request] does. Fault says how
// ([Error] by default), and Times how often (once by default). After holds it back until such a request has succeeded.
type APIFault = runspec.APIFault

// A WatchFault makes the controller's cache of a Resource stale, or of all if that is empty. Set exactly one of:
//
//   - Lag delays every event by that long, until the fault is cleared.
//   - Hold delivers nothing until a release.
//   - Release ends a hold.
//
// After holds it back until such a request has succeeded.
type WatchFault = runspec.WatchFault

// A ControllerFault does its Action to the controller. After holds that back until such a request has taken effect,
// and a controller that ends then never sees the response.
type ControllerFault = runspec.ControllerFault

// A Request selects requests of the controller by Verb and Resource, a plural such as "pods" or "deployments.apps/status".
// An empty field matches any, but Events and Leases match only when they are named. Nth, counted from 1, passes over the
// matching requests before it.
type Request = runspec.Request

// A Verb is an API verb, such as [Get].
type Verb = runspec.Verb

// A Failure is a way for a request to fail, such as [Conflict].
type Failure = runspec.Failure

// A Release is a way to end a hold: [ReleaseAll] or [ReleaseLatest].
type Release = runspec.Release

// A ControllerAction is something that happens to the controller's process, such as [Crash].
type ControllerAction = runspec.ControllerAction

// The verbs that a [Request] can name.
const (
	Get              = runspec.Get
	List             = runspec.List // matches an informer's streaming list too
	Watch            = runspec.Watch
	Create           = runspec.Create // matches a server-side apply that creates too
	Update           = runspec.Update // matches patches too
	Patch            = runspec.Patch
	Delete           = runspec.Delete
	DeleteCollection = runspec.DeleteCollection
	Write            = runspec.Write // any verb that is not a read
)

// The ways in which a request can fail.
const (
	Error        = runspec.Error        // a 500
	Conflict     = runspec.Conflict     // a competing write, after which the server refuses the request
	Throttle     = runspec.Throttle     // a 429 after a second, which client-go does not retry
	Timeout      = runspec.Timeout      // a 504 after five seconds; the request has no effect
	LostResponse = runspec.LostResponse // the request takes effect, and then the connection is reset
)

// The ways to end a hold: replay what was missed, or make the cache list again.
const (
	ReleaseAll    = runspec.ReleaseAll
	ReleaseLatest = runspec.ReleaseLatest
)

// What can happen to the controller. It always starts with empty memory.
const (
	Restart = runspec.Restart // told to stop, then started
	Crash   = runspec.Crash   // killed, then started
	Stop    = runspec.Stop
	Start   = runspec.Start
)
