package script

import "time"

// KilledCode is the exit code of a process that SIGKILL ended.
const KilledCode = 137

// ProbeKind is one of a container's three probes.
type ProbeKind string

// The kinds of probe, as Events name them.
const (
	Readiness ProbeKind = "Readiness"
	Liveness  ProbeKind = "Liveness"
	Startup   ProbeKind = "Startup"
)

// Process is one start of a container: its script, and the Run that applies this time.
type Process struct {
	Container ContainerScript
	Run       Run
}

// ExitCode returns the code with which the process ends once Run.After has passed, or false if it keeps running.
func (p *Process) ExitCode() (code int32, ends bool) {
	switch run := &p.Run; {
	case run.OOMKill == OOMMain:
		return KilledCode, true
	case run.Exit != nil:
		return *run.Exit, true
	default:
		return 0, run.After > 0 && run.OOMKill == ""
	}
}

// OnTerm says what the process does on SIGTERM. Unscripted, it exits with 0 at once.
func (p *Process) OnTerm() OnTerm {
	if p.Container.OnTerm == nil {
		return OnTerm{}
	}
	return *p.Container.OnTerm
}

// Passes reports whether a probe passes when the process has run for age.
func (p *Process) Passes(probe ProbeKind, age time.Duration) bool {
	switch run := &p.Run; {
	case probe == Liveness:
		return run.UnhealthyAfter == nil || age < *run.UnhealthyAfter
	case probe == Startup && run.StartedAfter != nil:
		return age >= *run.StartedAfter
	default:
		return age >= run.ReadyAfter
	}
}
