package machine

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/script"
)

// adopt rebuilds the runtime from the status. A real kubelet that restarts finds its containers
// still there; a fake one that restarts has only what it wrote about them.
func (p *Pod) adopt() {
	status, r := &p.api.Status, &p.runtime
	for spec := range allContainersOf(p.api) {
		if s := statusOf(status, spec.Name); s != nil {
			p.adoptContainer(spec, s)
		}
	}
	if len(r.processes) == 0 && status.PodIP == "" {
		return
	}
	c := conditionOf(status.Conditions, corev1.PodReadyToStartContainers)
	r.sandbox, r.mounted, r.ip = 1, true, status.PodIP
	r.sandboxUp = !isTerminal(status.Phase) && (c == nil || c.Status == corev1.ConditionTrue)
	if r.sandboxUp {
		put(&p.Node.IPs.adopted, r.ip, true)
	}
	if !isTerminal(status.Phase) {
		p.grant(p.api, claimOf(p.api))
	}
	for _, proc := range r.processes {
		if proc.running() && !p.mustWait(proc) {
			p.follow(proc, proc.startedAt)
		}
	}
}

func (p *Pod) adoptContainer(spec *corev1.Container, s *corev1.ContainerStatus) {
	r, starts := &p.runtime, int(s.RestartCount)
	base := container{
		id: s.ContainerID, name: s.Name, image: s.Image, resolvedImage: s.Image, imageID: s.ImageID,
		sandbox: 1, attempt: s.RestartCount, resources: ptr.Deref(s.Resources, spec.Resources),
	}
	if resolved, _ := resolveImage(spec.Image); resolved == s.Image || s.Image == "" {
		base.image = spec.Image
	}
	if s.ContainerID != "" || s.State.Running != nil {
		starts = script.AttemptsBefore(p.Script.For(p.api, s.Name), starts)
	}
	known := len(r.processes)
	if running := s.State.Running; running != nil {
		proc := &process{container: base, script: p.nextProcess(p.api, s.Name, starts, starts), held: true}
		if proc.startedAt = running.StartedAt.Time; proc.id == "" {
			proc.id = p.newContainerID()
		}
		r.processes = append(r.processes, proc)
	}
	for _, end := range []*corev1.ContainerStateTerminated{s.State.Terminated, s.LastTerminationState.Terminated} {
		if end == nil || end.ContainerID == "" {
			continue
		}
		c := base
		c.id, c.startedAt, c.finishedAt = end.ContainerID, end.StartedAt.Time, end.FinishedAt.Time
		c.exited, c.exitCode, c.reason, c.message = true, end.ExitCode, end.Reason, end.Message
		r.processes = append(r.processes, &process{container: c})
		if endedByItself(end) {
			r.exits.Add(s.Name, end.ExitCode)
		}
	}
	if len(r.processes) > known {
		starts++
		put(&r.pulled, base.image, true)
		put(&r.logs, s.Name, s.RestartCount+1)
	}
	put(&r.starts, s.Name, starts)
	put(&r.startsOfImage, containerImage{s.Name, base.image}, starts)
}

// endedByItself is a guess, since a status does not tell a process that was killed from one that chose the same code.
func endedByItself(end *corev1.ContainerStateTerminated) bool {
	return end.ExitCode != script.KilledCode && slices.Contains([]string{"Completed", "Error", reasonOOMKilled}, end.Reason)
}
