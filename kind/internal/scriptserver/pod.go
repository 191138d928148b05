package scriptserver

import (
	"fmt"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
	"github.com/podsim/podsim/kubeletfake"
)

// commandBacklog is how many commands may wait for one stub to read them.
const commandBacklog = 16

// scriptedPod is one pod's script, and how far its containers have come with it.
type scriptedPod struct {
	script kubeletfake.PodScript

	mu          sync.Mutex
	uid         types.UID
	annotations map[string]string
	// aliases are the registry's names for the pod's images, and withdrawals take them out of it.
	aliases     map[containerImage]string
	withdrawals []func()
	starts      map[containerImage]int
	// setups are keyed by the name of a volume that podsim added, or by sandbox.
	setups map[string]*failingSetup
	// The rest is keyed by a container's name.
	probeAnswers map[string]map[script.ProbeKind]bool
	exits        script.Exits
	running      map[string]*connection
}

type containerImage struct{ container, image string }

// connection leads to one running stub.
type connection struct {
	script   script.Process
	start    kubeletfake.ContainerStart
	commands chan protocol.Command
	waiting  bool
}

func newScriptedPod(s kubeletfake.PodScript) *scriptedPod {
	return &scriptedPod{
		script: s, aliases: map[containerImage]string{}, starts: map[containerImage]int{}, setups: map[string]*failingSetup{},
		probeAnswers: map[string]map[script.ProbeKind]bool{}, running: map[string]*connection{},
	}
}

// alias returns the registry's name for a container's image, the same each time.
func (p *scriptedPod) alias(container, image string, offer func() (string, func())) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := containerImage{container, image}
	if p.aliases[key] == "" {
		name, withdraw := offer()
		p.aliases[key], p.withdrawals = name, append(p.withdrawals, withdraw)
	}
	return p.aliases[key]
}

func (p *scriptedPod) withdrawImages() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, withdraw := range p.withdrawals {
		withdraw()
	}
}

// connect counts a start of c, which is one of pod's containers, and returns what to tell its stub.
func (p *scriptedPod) connect(pod *corev1.Pod, c *corev1.Container) (protocol.Start, *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// Scripts are keyed by the image that the controller wrote.
	for key, alias := range p.aliases {
		if key.container == c.Name && alias == c.Image {
			c.Image = key.image
		}
	}
	anyImage, thisImage := containerImage{container: c.Name}, containerImage{c.Name, c.Image}
	process := script.Process{
		Container: p.script.For(pod, c.Name),
		Run:       p.script.NextRun(pod, c.Name, p.starts[anyImage], p.starts[thisImage]),
	}
	p.starts[anyImage]++
	p.starts[thisImage]++

	conn := &connection{script: process, commands: make(chan protocol.Command, commandBacklog), waiting: process.Run.WaitFor != nil}
	conn.start = kubeletfake.ContainerStart{ID: fmt.Sprint(pod.UID, "/", c.Name, "/", p.starts[anyImage]), StartedAt: time.Now()}
	p.running[c.Name] = conn
	p.endWaits()
	start := protocol.Start{Script: process, MessagePath: c.TerminationMessagePath, Probes: maps.Clone(p.probeAnswers[c.Name])}
	for _, probe := range probes(c) {
		start.ProbePort = probe.HTTPGet.Port.IntValue()
	}
	return start, conn
}

func (p *scriptedPod) disconnect(container string, conn *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running[container] == conn {
		delete(p.running, container)
	}
}

// tell sends a command to a running stub. What it says of probes also holds for later starts.
func (p *scriptedPod) tell(container string, c protocol.Command) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if conn := p.running[container]; conn == nil || !conn.send(c) {
		return kubeletfake.ErrNotRunning
	}
	if p.probeAnswers[container] == nil {
		p.probeAnswers[container] = map[script.ProbeKind]bool{}
	}
	maps.Copy(p.probeAnswers[container], c.Probes)
	return nil
}

func (conn *connection) send(c protocol.Command) bool {
	select {
	case conn.commands <- c:
		return true
	default:
		return false
	}
}

// observe notes the latest version of the pod.
func (p *scriptedPod) observe(pod *corev1.Pod) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.uid, p.annotations = pod.UID, pod.Annotations
	p.endWaits()
}

// is tells the pod from another of the same name.
func (p *scriptedPod) is(pod *corev1.Pod) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.uid == pod.UID
}

// noteExit notes that a container exits by itself.
func (p *scriptedPod) noteExit(container string, code int32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.exits.Add(container, code)
	p.endWaits()
}

// endWaits lets each stub go on that has nothing more to wait for.
func (p *scriptedPod) endWaits() {
	for _, conn := range p.running {
		if conn.waiting && !conn.script.MustWait(p.annotations, p.exits) {
			conn.waiting = !conn.send(protocol.Command{EndWait: true, OtherWay: conn.script.GoesOtherWay(p.exits)})
		}
	}
}

// commandFor returns the command that brings a cause about, or false if a stub cannot.
func commandFor(cause kubeletfake.Cause) (c protocol.Command, ok bool) {
	switch cause := cause.(type) {
	case kubeletfake.Exit:
		c.Exit = (*protocol.Exit)(&cause)
	case kubeletfake.OOMKill:
		c.OOMKill = true
	case kubeletfake.Evict:
		c.FillDisk = true
	case kubeletfake.Probe:
		c.Probes = map[script.ProbeKind]bool{}
		answers := map[script.ProbeKind]*bool{
			script.Readiness: cause.Readiness, script.Liveness: cause.Liveness, script.Startup: cause.Startup,
		}
		for kind, answer := range answers {
			if answer != nil {
				c.Probes[kind] = *answer
			}
		}
	default:
		return c, false
	}
	return c, true
}
