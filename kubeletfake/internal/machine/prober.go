package machine

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/script"
)

// The API server's defaults for a probe.
const (
	defaultPeriodSeconds    = 10
	defaultFailureThreshold = 3
)

type probeKey struct {
	container string
	kind      script.ProbeKind
}

type result int

const (
	noResult result = iota
	undecided
	passed
	failed
)

// prober runs one probe. It knows its container only from the kubelet's own last report.
type prober struct {
	probeKey
	spec      *corev1.Probe
	ofSidecar bool
	// origin is one instant of its ticker.
	origin   time.Time
	timer    *timer
	inFlight bool

	containerID string
	result      result
	// onHold is true from a fatal failure, or a start, until the container is replaced.
	onHold     bool
	lastAnswer result
	streak     int32
}

func (w *prober) period() time.Duration {
	return seconds(cmp.Or(w.spec.PeriodSeconds, defaultPeriodSeconds))
}

func (w *prober) initial() result {
	return map[script.ProbeKind]result{script.Readiness: failed, script.Liveness: passed, script.Startup: undecided}[w.kind]
}

func (w *prober) threshold(answer result) int32 {
	if answer == passed {
		return cmp.Or(w.spec.SuccessThreshold, 1)
	}
	return cmp.Or(w.spec.FailureThreshold, defaultFailureThreshold)
}

// addProbers comes after the first report. So a restarted kubelet of 1.34 first takes a running
// container for ready, then for not ready, and only then probes it.
func (a *agent) addProbers() {
	if a.probing {
		return
	}
	a.probing = true
	for spec, r := range containersOf(a.pod) {
		if r != plainInitContainer {
			a.addProber(probeKey{spec.Name, script.Startup}, r, spec.StartupProbe)
			a.addProber(probeKey{spec.Name, script.Readiness}, r, spec.ReadinessProbe)
			a.addProber(probeKey{spec.Name, script.Liveness}, r, spec.LivenessProbe)
		}
	}
}

func (a *agent) addProber(key probeKey, r containerKind, spec *corev1.Probe) {
	if spec == nil {
		return
	}
	w := &prober{probeKey: key, spec: spec, ofSidecar: r == sidecarContainer, origin: a.now}
	if a.restarted {
		w.origin = a.now.Add(a.pick(span{w.period() / 2, ms, w.period()}))
	}
	a.probers = append(a.probers, w)
}

func (a *agent) removeProbers(match func(*prober) bool) {
	a.probers = slices.DeleteFunc(a.probers, func(w *prober) bool {
		if match(w) {
			a.cancel(w.timer)
		}
		return match(w)
	})
}

func (a *agent) proberOf(container string, kind script.ProbeKind) *prober {
	for _, w := range a.probers {
		if w.container == container && w.kind == kind {
			return w
		}
	}
	return nil
}

func (a *agent) probeResult(container string, kind script.ProbeKind, id string) result {
	if w := a.proberOf(container, kind); w != nil && w.containerID == id {
		return w.result
	}
	return noResult
}

// armProbers schedules the next tick of each prober that has something to find. The rest sleep.
func (p *Pod) armProbers() {
	a := p.agent
	if a == nil {
		return
	}
	for _, w := range a.probers {
		if !a.isSet(w.timer) && a.worthProbing(w) {
			w.timer = a.at(tickAfter(a.now, w.origin, w.period()), func() { a.probe(w) })
		}
	}
}

func (a *agent) worthProbing(w *prober) bool {
	s := statusOf(a.status, w.container)
	switch {
	case s == nil || s.ContainerID == "" || isTerminal(a.status.Phase):
		return false
	case s.ContainerID != w.containerID:
		return true
	case w.onHold:
		return false
	case s.State.Running == nil:
		return w.result != failed
	case !w.applies(s):
		return false
	}
	proc := a.runtime.byID(w.containerID)
	if proc == nil || proc.exited {
		return w.spec.Exec == nil
	}
	unhealthyAfter := proc.script.Run.UnhealthyAfter
	willFail := w.kind == script.Liveness && unhealthyAfter != nil && a.now.Sub(proc.startedAt) < *unhealthyAfter
	return w.result != passed || w.lastAnswer == failed || willFail || a.answer(w) != passed
}

// applies is true of the startup probe until the container has started, and of the others from then on.
func (w *prober) applies(s *corev1.ContainerStatus) bool {
	return ptr.Deref(s.Started, false) != (w.kind == script.Startup)
}

// probeNow is what a sync does to the readiness probe of a container that is not ready.
func (a *agent) probeNow(w *prober) {
	if w.inFlight && a.isSet(w.timer) {
		return
	}
	a.cancel(w.timer)
	w.origin, w.timer = a.now, a.after(a.latency(probeTakes), func() { a.probe(w) })
}

func (a *agent) probe(w *prober) {
	s := statusOf(a.status, w.container)
	if s == nil || s.ContainerID == "" || isTerminal(a.status.Phase) {
		return
	}
	// All of a tick goes by the report as it was before. So after a restart of the kubelet, a startup
	// probe that takes back "started" waits a period before it asks.
	running, isNew := s.State.Running, s.ContainerID != w.containerID
	if running != nil && w.applies(s) && a.now.Sub(running.StartedAt.Time) >= seconds(w.spec.InitialDelaySeconds) {
		// The timer is taken first, so that a sync which this probe sets off does not probe again.
		w.inFlight, w.timer = true, a.after(a.latency(probeTakes), func() {
			w.inFlight = false
			a.conclude(w)
		})
	}
	if isNew {
		w.containerID, w.onHold, w.result = s.ContainerID, false, noResult
		if !a.predatesKubelet(s) {
			a.setResult(w, w.initial())
		} else if w.ofSidecar && w.kind == script.Startup && ptr.Deref(s.Started, false) {
			a.setResult(w, passed)
		}
	}
	if running == nil && !w.onHold {
		a.setResult(w, failed)
	}
}

func (a *agent) conclude(w *prober) {
	answer := a.answer(w)
	if answer == noResult || w.onHold || statusOf(a.status, w.container).ContainerID != w.containerID {
		return
	}
	if answer == failed {
		a.event(w.container, corev1.EventTypeWarning, "Unhealthy", string(w.kind)+" probe failed: "+a.probeOutput(w.spec))
	}
	if answer != w.lastAnswer {
		w.lastAnswer, w.streak = answer, 0
	}
	if w.streak++; w.streak < w.threshold(answer) {
		return
	}
	if w.kind == script.Startup || w.kind == script.Liveness && answer == failed {
		w.onHold, w.streak = true, 0
	}
	a.setResult(w, answer)
}

// answer is what the process says now. A command cannot be run in a dead container, which is no answer.
func (a *agent) answer(w *prober) result {
	proc := a.runtime.byID(w.containerID)
	if proc == nil || proc.exited {
		if w.spec.Exec != nil {
			return noResult
		}
		return failed
	}
	ok, overridden := a.runtime.probeAnswers[w.probeKey]
	if !overridden {
		ok = proc.script.Passes(w.kind, a.now.Sub(proc.startedAt))
	}
	if ok {
		return passed
	}
	return failed
}

func (a *agent) probeOutput(spec *corev1.Probe) string {
	switch {
	case spec.HTTPGet != nil:
		return "HTTP probe failed with statuscode: 500"
	case spec.TCPSocket != nil:
		return refused(a.runtime.ip + ":" + spec.TCPSocket.Port.String())
	case spec.GRPC != nil:
		return `service unhealthy (responded with "NOT_SERVING")`
	default:
		return ""
	}
}

// setResult patches the last report at once, and asks for a sync.
func (a *agent) setResult(w *prober, r result) {
	if w.result == r {
		return
	}
	w.result = r
	switch w.kind {
	case script.Readiness:
		a.amend(w.container, func(s *corev1.ContainerStatus) { s.Ready = r == passed })
	case script.Startup:
		a.amend(w.container, func(s *corev1.ContainerStatus) { s.Started = ptr.To(r == passed) })
		if r == passed && a.sometimes(splitOdds) {
			a.after(a.latency(admitTakes), a.requestSync)
			return
		}
	case script.Liveness:
		if r == passed {
			return
		}
	}
	a.requestSync()
}

// applyProbes sets started and ready.
func (a *agent) applyProbes(s *corev1.ContainerStatus, spec *corev1.Container, r containerKind) {
	started := a.hasStarted(s)
	s.Started = &started
	if r == plainInitContainer {
		removed := s.State.Waiting != nil && s.State.Waiting.Reason == reasonRestartingAll
		s.Ready = s.State.Terminated != nil && s.State.Terminated.ExitCode == 0 || removed && s.Ready
		return
	}
	w, readiness := a.proberOf(s.Name, script.Readiness), a.probeResult(s.Name, script.Readiness, s.ContainerID)
	if started && readiness == noResult && spec.ReadinessProbe != nil && a.predatesKubelet(s) {
		s.Ready = isTrue(&a.pod.Status, corev1.PodReady)
		return
	}
	s.Ready = started && (w == nil || readiness == passed)
	if started && !s.Ready {
		a.probeNow(w)
	}
}

func (a *agent) hasStarted(s *corev1.ContainerStatus) bool {
	if s.State.Running == nil {
		return false
	}
	if startup := a.probeResult(s.Name, script.Startup, s.ContainerID); startup != noResult {
		return startup == passed
	}
	old := statusOf(a.lastStatus(), s.Name)
	return a.proberOf(s.Name, script.Startup) == nil ||
		a.Release.Has(release.ReadinessSurvivesKubelet) && old != nil && ptr.Deref(old.Started, false)
}

// predatesKubelet reports whether a container is given the benefit of the doubt until it has been probed.
// One that started just before the kubelet did is not.
func (a *agent) predatesKubelet(s *corev1.ContainerStatus) bool {
	const margin = 10 * time.Second
	running := s.State.Running
	return a.Release.Has(release.ReadinessSurvivesKubelet) && running != nil && running.StartedAt.Add(margin).Before(a.startedAt)
}
