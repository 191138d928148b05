package machine

import (
	"time"

	"github.com/podsim/podsim/internal/script"
)

// Target is a running container that something is about to happen to. Use it once, and at once.
type Target struct {
	pod  *Pod
	proc *process
}

// Running finds the running container of that name, or with no name the first that runs. While the
// kubelet is able to report, a container counts only once it has been reported as running.
func (p *Pod) Running(now time.Time, name string) (Target, bool) {
	p.setClock(now)
	for spec := range allContainersOf(p.api) {
		proc := p.runtime.find(func(proc *process) bool { return proc.name == spec.Name && proc.running() })
		if proc == nil || name != "" && name != spec.Name {
			continue
		}
		s := statusOf(&p.api.Status, spec.Name)
		if reported := s != nil && s.ContainerID == proc.id; reported || p.agent == nil || p.runtimeDown {
			return Target{p, proc}, true
		}
	}
	return Target{}, false
}

// Exit ends the process as if by itself.
func (t Target) Exit(code int32, message string) { t.pod.exitByItself(t.proc, code, message) }

// Kill sends the process SIGKILL.
func (t Target) Kill() { t.pod.exit(t.proc, script.KilledCode, "") }

// OOMKill has the kernel kill the process.
func (t Target) OOMKill() {
	t.proc.oomKilled = true
	t.Kill()
}

// KillSandbox kills the sandbox. Containers that share its process namespace die with it.
func (t Target) KillSandbox() {
	p := t.pod
	if shared := p.api.Spec.ShareProcessNamespace; shared != nil && *shared {
		p.killSandbox()
	} else {
		p.stopSandbox()
	}
}

// Lose removes the container from the runtime, with its earlier starts.
func (t Target) Lose() { t.pod.forget(func(proc *process) bool { return proc.name == t.proc.name }) }

// Answer sets what a probe of the container answers from now on, in later starts too.
func (t Target) Answer(kind script.ProbeKind, ok bool) {
	put(&t.pod.runtime.probeAnswers, probeKey{t.proc.name, kind}, ok)
	t.pod.armProbers()
}
