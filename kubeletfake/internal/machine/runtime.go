package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/script"
)

// container is what the runtime tells of one start of a container.
type container struct {
	id, name string
	// image is as the spec had it; resolvedImage and imageID are the runtime's names for it.
	image, resolvedImage, imageID string
	sandbox                       int
	attempt                       int32
	resources                     corev1.ResourceRequirements
	startedAt, finishedAt         time.Time
	exited                        bool
	exitCode                      int32
	reason, message               string
}

// process is a container as it really is.
type process struct {
	container
	script script.Process
	// held is true while the script waits for an annotation or another container.
	held      bool
	oomKilled bool
	// unwatched is true if it ended while the runtime was down.
	unwatched bool
	timers    []*timer
	onExit    []func()
}

func (proc *process) running() bool { return !proc.exited }

type containerImage struct{ container, image string }

// runtime is the truth about a pod. It outlives the kubelet.
type runtime struct {
	// processes has the newest first.
	processes []*process
	// sandbox counts the sandboxes made so far.
	sandbox   int
	sandboxUp bool
	ip        string
	mounted   bool

	// logs counts each container's log files, which outlast a container that the runtime loses.
	logs map[string]int32

	starts        map[string]int
	startsOfImage map[containerImage]int
	failedPulls   map[string]int
	pulled        map[string]bool
	exits         script.Exits
	probeAnswers  map[probeKey]bool

	failedSandboxes int
	failedMounts    map[string]int
}

// put sets a key of a map that is made on first use: most pods never need most of them.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func (r *runtime) find(match func(*process) bool) *process {
	if i := slices.IndexFunc(r.processes, match); i >= 0 {
		return r.processes[i]
	}
	return nil
}

func (r *runtime) byID(id string) *process {
	return r.find(func(proc *process) bool { return proc.id == id })
}

func (p *Pod) runtimeChanged() {
	if p.agent != nil {
		p.agent.needRelist()
	}
}

func (p *Pod) startSandbox() {
	r := &p.runtime
	r.sandbox++
	r.sandboxUp, r.ip = true, p.Node.HostIP
	if !p.api.Spec.HostNetwork {
		r.ip = p.Node.IPs.take()
	}
	p.runtimeChanged()
}

func (p *Pod) stopSandbox() {
	if p.runtime.sandboxUp {
		p.runtime.sandboxUp = false
		p.runtimeChanged()
	}
}

func (p *Pod) newContainerID() string {
	r := p.Rand
	return fmt.Sprintf("containerd://%016x%016x%016x%016x", r.Uint64(), r.Uint64(), r.Uint64(), r.Uint64())
}

// takeRun counts an attempt to start a container, and returns how it goes.
func (p *Pod) takeRun(pod *corev1.Pod, spec *corev1.Container) script.Process {
	r, key := &p.runtime, containerImage{spec.Name, spec.Image}
	next := p.nextProcess(pod, spec.Name, r.starts[spec.Name], r.startsOfImage[key])
	put(&r.starts, spec.Name, r.starts[spec.Name]+1)
	put(&r.startsOfImage, key, r.startsOfImage[key]+1)
	return next
}

// launch creates a container and starts its process, which may fail at once.
func (p *Pod) launch(spec *corev1.Container, attempt int32, scripted script.Process) *process {
	r := &p.runtime
	proc := &process{
		container: container{
			id: p.newContainerID(), name: spec.Name, image: spec.Image, sandbox: r.sandbox,
			attempt: attempt, resources: p.granted(spec), startedAt: p.now,
		},
		script: scripted,
		held:   true,
	}
	proc.resolvedImage, proc.imageID = resolveImage(spec.Image)
	put(&r.logs, spec.Name, attempt+1)
	r.processes = slices.Insert(r.processes, 0, proc)
	p.runtimeChanged()
	if cause := proc.script.Run.StartError; cause != "" {
		proc.startedAt = time.Unix(0, 0)
		p.finish(proc, startErrorCode, "StartError", p.startErrorMessage(spec, cause))
		return proc
	}
	p.releaseHeld()
	return proc
}

// startErrorMessage words a cause as containerd and runc do.
func (p *Pod) startErrorMessage(spec *corev1.Container, cause string) string {
	const (
		task    = "failed to create containerd task: "
		runc    = "failed to create shim task: OCI runtime create failed: runc create failed: unable to start container process: "
		missing = "no such file or directory"
	)
	if strings.HasPrefix(cause, task) {
		return cause
	}
	if len(spec.Command) > 0 && strings.HasPrefix(cause, "no such file") && strings.HasPrefix(missing, cause) {
		cause = fmt.Sprintf("exec: %q: stat %s: %s", spec.Command[0], spec.Command[0], missing)
	}
	if p.Release.Has(release.Containerd2) {
		return task + runc + "error during container init: " + cause
	}
	return task + runc + cause + ": unknown"
}

// releaseHeld lets every process go on that has nothing more to wait for.
func (p *Pod) releaseHeld() {
	for _, proc := range p.runtime.processes {
		if proc.running() && proc.held && !p.mustWait(proc) {
			p.follow(proc, p.now)
		}
	}
}

func (p *Pod) mustWait(proc *process) bool {
	return proc.script.MustWait(p.api.Annotations, p.runtime.exits)
}

// follow sets the timers of a process's script, whose times count from since.
func (p *Pod) follow(proc *process, since time.Time) {
	proc.held = false
	if proc.script.GoesOtherWay(p.runtime.exits) {
		proc.script.TakeOtherWay()
	}
	run := &proc.script.Run
	if run.OOMKill != "" {
		p.whileRunning(proc, since.Add(run.After), func() { proc.oomKilled = true })
	}
	if code, ends := proc.script.ExitCode(); ends {
		lasts := run.After + p.latency(exitTakes)
		if run.After == 0 && p.sometimes(instantExitSeenOdds) {
			lasts += p.scaled(relistPeriod)
		}
		end := p.exitByItself
		if run.OOMKill == script.OOMMain { // a killed process leaves nothing for another to wait for
			end = p.exit
		}
		p.whileRunning(proc, since.Add(lasts), func() { end(proc, code, "") })
	}
}

func (p *Pod) whileRunning(proc *process, at time.Time, fire func()) {
	proc.timers = append(proc.timers, p.schedule(&timer{at: at, fire: fire}))
}

func (p *Pod) exitByItself(proc *process, code int32, message string) {
	p.exit(proc, code, message)
	p.runtime.exits.Add(proc.name, code)
	p.releaseHeld()
}

func (p *Pod) exit(proc *process, code int32, message string) {
	reason := "Error"
	switch {
	case proc.oomKilled:
		reason = reasonOOMKilled
	case code == 0:
		reason = "Completed"
	}
	p.finish(proc, code, reason, p.terminationMessage(proc, code, cmp.Or(message, proc.script.Run.Message)))
}

// terminationMessage is what the runtime reports of a process that wrote message to its file.
func (p *Pod) terminationMessage(proc *process, code int32, message string) string {
	spec, _ := specOf(p.api, proc.name)
	if message == "" && code != 0 && spec.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
		return lastBytes(lastLines(proc.script.Run.Logs, maxLogLines), maxLogBytes)
	}
	return lastBytes(message, maxMessageBytes)
}

func (p *Pod) finish(proc *process, code int32, reason, message string) {
	proc.exited, proc.finishedAt, proc.unwatched = true, p.now, p.runtimeDown
	proc.exitCode, proc.reason, proc.message = code, reason, message
	for _, t := range proc.timers {
		p.cancel(t)
	}
	if a := p.agent; a != nil {
		for _, then := range proc.onExit {
			a.after(0, then)
		}
	}
	proc.timers, proc.onExit = nil, nil
	p.runtimeChanged()
}

// loseExits is what containerd 2 does as it starts: it clears away the shims that have no process left, and with them how each ended.
func (p *Pod) loseExits() {
	for _, proc := range p.runtime.processes {
		if proc.unwatched {
			proc.unwatched, proc.exitCode, proc.reason, proc.finishedAt = false, powerOffCode, "Unknown", p.now
		}
	}
}

// forget removes containers from the runtime, and kills those that run.
func (p *Pod) forget(match func(*process) bool) {
	p.runtime.processes = slices.DeleteFunc(p.runtime.processes, func(proc *process) bool {
		if !match(proc) {
			return false
		}
		if proc.running() {
			p.exit(proc, script.KilledCode, "")
		}
		p.runtimeChanged()
		return true
	})
}

const (
	startErrorCode  = 128
	powerOffCode    = 255
	reasonOOMKilled = "OOMKilled"

	maxMessageBytes    = 4096
	maxPodMessageBytes = 12 * 1024
	maxLogBytes        = 2048
	maxLogLines        = 80
)

func lastBytes(s string, n int) string { return strings.ToValidUTF8(s[max(0, len(s)-n):], "\uFFFD") }

func lastLines(s string, n int) string {
	lines := slices.Collect(strings.Lines(s))
	return strings.Join(lines[max(0, len(lines)-n):], "")
}
