package director

import (
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/kind/internal/actor/cue"
	"github.com/podsim/podsim/kubeletfake"
)

// killed is how a shell, or the actor, passes on a child's death by SIGKILL.
const killed = 137

// role is one pod's script, and how far its actors have come with it.
type role struct {
	script kubeletfake.PodScript

	mu          sync.Mutex
	uid         types.UID
	annotations map[string]string
	aliases     map[containerImage]string
	withdrawals []func()
	starts      map[containerImage]int
	probes      map[string]map[string]bool
	left        map[string]bool
	onStage     map[string]*entrance
}

type containerImage struct{ container, image string }

// entrance is one running actor.
type entrance struct {
	cues    chan cue.Cue
	waitFor *kubeletfake.WaitFor
}

func newRole(script kubeletfake.PodScript) *role {
	return &role{
		script: script, aliases: map[containerImage]string{}, starts: map[containerImage]int{},
		probes: map[string]map[string]bool{}, left: map[string]bool{}, onStage: map[string]*entrance{},
	}
}

// alias returns the registry's name for a container's image, the same each time.
func (r *role) alias(container, image string, offer func() (string, func())) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := containerImage{container, image}
	if r.aliases[key] == "" {
		name, withdraw := offer()
		r.aliases[key], r.withdrawals = name, append(r.withdrawals, withdraw)
	}
	return r.aliases[key]
}

func (r *role) retire() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, withdraw := range r.withdrawals {
		withdraw()
	}
}

// enter returns the part for a container that has just started, and where its cues will arrive.
func (r *role) enter(pod *corev1.Pod, c *corev1.Container) (cue.Part, *entrance) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, alias := range r.aliases {
		if key.container == c.Name && alias == c.Image {
			c.Image = key.image
		}
	}
	anyImage, thisImage := containerImage{container: c.Name}, containerImage{c.Name, c.Image}
	run := r.script.NextRun(pod, c.Name, r.starts[anyImage], r.starts[thisImage])
	r.starts[anyImage]++
	r.starts[thisImage]++

	const backlog = 16
	e := &entrance{cues: make(chan cue.Cue, backlog), waitFor: run.WaitFor}
	r.onStage[c.Name] = e
	r.release()
	part := partOf(c, run, r.script.For(pod, c.Name).OnTerm)
	part.Probes = maps.Clone(r.probes[c.Name])
	return part, e
}

func (r *role) exit(container string, e *entrance) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.onStage[container] == e {
		delete(r.onStage, container)
	}
}

// tell cues a running actor. What it says of probes also holds for later starts.
func (r *role) tell(container string, c cue.Cue) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.onStage[container]; e == nil || !e.send(c) {
		return kubeletfake.ErrNotRunning
	}
	if r.probes[container] == nil {
		r.probes[container] = map[string]bool{}
	}
	maps.Copy(r.probes[container], c.Probes)
	return nil
}

func (e *entrance) send(c cue.Cue) bool {
	select {
	case e.cues <- c:
		return true
	default:
		return false
	}
}

// observe notes the latest version of the pod.
func (r *role) observe(pod *corev1.Pod) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.uid, r.annotations = pod.UID, pod.Annotations
	r.release()
}

func (r *role) plays(pod *corev1.Pod) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.uid == pod.UID
}

// leaving notes that a container exits by itself.
func (r *role) leaving(container string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.left[container] = true
	r.release()
}

func (r *role) release() {
	for _, e := range r.onStage {
		if w := e.waitFor; w != nil {
			_, annotated := r.annotations[w.Annotation]
			if (w.Annotation == "" || annotated) && (w.Container == "" || r.left[w.Container]) && e.send(cue.Cue{Release: true}) {
				e.waitFor = nil
			}
		}
	}
}

func partOf(c *corev1.Container, run kubeletfake.Run, onTerm *kubeletfake.OnTerm) cue.Part {
	part := cue.Part{
		MessagePath: c.TerminationMessagePath, Message: run.Message, Logs: run.Logs,
		ReadyAfter: run.ReadyAfter, StartedAfter: run.ReadyAfter,
		UnhealthyAfter: run.UnhealthyAfter, Held: run.WaitFor != nil, After: run.After, Then: cue.Cue{Starve: run.OOMKill != ""},
	}
	for _, probe := range probes(c) {
		part.ProbePort = probe.HTTPGet.Port.IntValue()
	}
	if run.StartedAfter != nil {
		part.StartedAfter = *run.StartedAfter
	}
	if run.OOMKill == kubeletfake.OOMMain {
		part.Then.Exit = &cue.Exit{Code: killed, Killed: true}
	} else if run.Exit != nil {
		part.Then.Exit = &cue.Exit{Code: int(*run.Exit)}
	}
	if onTerm != nil {
		part.OnTerm = cue.OnTerm{Ignore: onTerm.Ignore, After: onTerm.After, Exit: cue.Exit{Code: int(onTerm.Exit), Message: onTerm.Message}}
	}
	return part
}

// cueFor translates the causes that an actor enacts.
func cueFor(cause kubeletfake.Cause) (c cue.Cue, ok bool) {
	switch cause := cause.(type) {
	case kubeletfake.Exit:
		c.Exit = &cue.Exit{Code: int(cause.Code), Message: cause.Message}
	case kubeletfake.OOMKill:
		c.Starve, c.Exit = true, &cue.Exit{Code: killed, Killed: true}
	case kubeletfake.Evict:
		c.FillDisk = true
	case kubeletfake.Probe:
		c.Probes = map[string]bool{}
		for path, answer := range map[string]*bool{cue.Readiness: cause.Readiness, cue.Liveness: cause.Liveness, cue.Startup: cause.Startup} {
			if answer != nil {
				c.Probes[path] = *answer
			}
		}
	default:
		return c, false
	}
	return c, true
}
