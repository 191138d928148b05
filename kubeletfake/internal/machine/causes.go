package machine

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podresources"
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
	for spec := range containersOf(p.api) {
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

// EvictionOutcome is how the race ends between an eviction and the removal of the pod's containers.
type EvictionOutcome int

// The outcomes that real kubelets show.
const (
	EvictedKilled EvictionOutcome = iota
	EvictedUnknown
	EvictedSucceeded
)

const reasonEvicted = "Evicted"

type eviction struct {
	outcome EvictionOutcome
	message string
	// asScripted is true if the processes' own ways of taking SIGTERM already give the outcome.
	asScripted bool
}

// Evict has the kubelet evict the pod for going over a storage limit, as soon as it is able to.
func (t Target) Evict(outcome EvictionOutcome) {
	p := t.pod
	p.overLimit = &eviction{outcome: outcome, message: evictionMessage(p.api)}
	if a := p.agent; a != nil {
		a.after(0, a.podChanged)
	}
}

func (a *agent) evict() {
	if a.overLimit != nil && a.state == syncing {
		a.eviction = a.overLimit
		failsOnTerm := a.runtime.find(func(proc *process) bool {
			onTerm := proc.script.OnTerm()
			return proc.running() && (onTerm.Ignore || onTerm.Exit != 0)
		}) != nil
		a.eviction.asScripted = a.eviction.outcome == EvictedUnknown || a.eviction.outcome == EvictedKilled && failsOnTerm
		a.event("", corev1.EventTypeWarning, reasonEvicted, a.eviction.message)
		a.terminate()
	}
}

// onTerm is what a process must do on SIGTERM for the eviction to have its outcome.
func (e *eviction) onTerm(scripted script.OnTerm) script.OnTerm {
	switch {
	case e == nil || e.asScripted:
		return scripted
	case e.outcome == EvictedSucceeded:
		return script.OnTerm{}
	default:
		return script.OnTerm{Ignore: true}
	}
}

// collectEvicted removes the dead containers of an evicted pod while others still run, so that how
// they ended is never reported. For the last to end that is a race, which the outcome settles.
func (a *agent) collectEvicted() {
	if e := a.eviction; e != nil && e.asScripted && a.runtime.find((*process).running) != nil {
		a.forget(func(proc *process) bool { return proc.exited })
	}
}

func evictionMessage(pod *corev1.Pod) string {
	for _, v := range pod.Spec.Volumes {
		if v.EmptyDir != nil && v.EmptyDir.SizeLimit != nil {
			return fmt.Sprintf("Usage of EmptyDir volume %q exceeds the limit %q. ", v.Name, v.EmptyDir.SizeLimit.String())
		}
	}
	limit := podresources.Limits(pod)[corev1.ResourceEphemeralStorage]
	return fmt.Sprintf("Pod ephemeral local storage usage exceeds the total limit of containers %s. ", limit.String())
}
