package cluster

import "github.com/podsim/podsim/internal/runspec"

// Short names for those of runspec.
type (
	Spec             = runspec.Spec
	Controller       = runspec.Controller
	Process          = runspec.Process
	Readiness        = runspec.Readiness
	Env              = runspec.Env
	StandIn          = runspec.StandIn
	LogLine          = runspec.LogLine
	UnsupportedError = runspec.UnsupportedError
	DefectError      = runspec.DefectError
	Capabilities     = runspec.Capabilities
	Request          = runspec.Request
	Verb             = runspec.Verb
	APIFault         = runspec.APIFault
	Failure          = runspec.Failure
	WatchFault       = runspec.WatchFault
	Release          = runspec.Release
	ControllerFault  = runspec.ControllerFault
	ControllerAction = runspec.ControllerAction
)

// Short names for those of runspec.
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
	Error            = runspec.Error
	Conflict         = runspec.Conflict
	Throttle         = runspec.Throttle
	Timeout          = runspec.Timeout
	LostResponse     = runspec.LostResponse
	ReleaseAll       = runspec.ReleaseAll
	ReleaseLatest    = runspec.ReleaseLatest
	Restart          = runspec.Restart
	Crash            = runspec.Crash
	Stop             = runspec.Stop
	Start            = runspec.Start
)

// Short names for those of runspec.
var (
	Unsupported = runspec.Unsupported
	NodeName    = runspec.NodeName
)
