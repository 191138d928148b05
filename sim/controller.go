package sim

import "github.com/podsim/podsim/internal/runspec"

type (
	// A Controller is the program under test. Give it a Manager function, a Run function or Processes.
	Controller = runspec.Controller
	// A Process is one program of a controller.
	Process = runspec.Process
	// Readiness says when a process has started.
	Readiness = runspec.Readiness
	// Env is what a controller's set-up, a stand-in or an action knows of its run.
	Env = runspec.Env
	// A StandIn plays another program of the controller's world, such as a node daemon.
	StandIn = runspec.StandIn
	// A LogLine is one line that the controller logged.
	LogLine = runspec.LogLine
)
