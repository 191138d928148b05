// Package clients makes the API clients of podsim itself: those of the scenario, the fake kubelet and the stand-ins.
package clients
