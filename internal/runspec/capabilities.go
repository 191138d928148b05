package runspec

// Capabilities say what a backend can do. Ask these, and never compare a backend's name.
type Capabilities struct {
	// VirtualClock says that waiting costs no real time and that a seed replays. A process holds one such run at a time.
	VirtualClock bool
	// RealNodes says that real kubelets run the pods, so that nobody can decide their races.
	RealNodes bool
	// RealControlPlane says that kube-scheduler and kube-controller-manager run in place of the stand-ins.
	RealControlPlane bool
	// Processes says that it can run any program. One that podsim builds from Go source runs on every backend.
	Processes bool
}
