package kubeletfake

import (
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

// initTakes is how long a plain init container runs, unscripted.
const initTakes = time.Second

var (
	rootImages   = []string{"alpine", "busybox", "debian", "ubuntu"}
	pullFailures = map[PullError]machine.PullFailure{
		PullNotFound: machine.PullNotFound, PullUnauthorized: machine.PullUnauthorized,
		PullRefused: machine.PullRefused, PullUnavailable: machine.PullUnavailable,
	}
)

// withDefaults answers the machine's questions from a script, and fills in what it leaves out.
type withDefaults struct{ script PodScript }

func (d withDefaults) Rejection() string { return d.script.Reject }

func (d withDefaults) Image(pod *corev1.Pod, container string) machine.Image {
	s := d.script.For(pod, container)
	spec, _ := findContainer(pod, container)
	image := machine.Image{RunsAsRoot: s.IsRoot(spec.Image)}
	if p := s.Pull; p != nil {
		image.Absent, image.Failure, image.Failures, image.PullTakes = true, pullFailures[p.Error], p.Times, p.Takes
	}
	return image
}

// IsRoot reports whether the container's user is root, given its image.
func (s ContainerScript) IsRoot(image string) bool {
	name, _, _ := strings.Cut(image, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return ptr.Deref(s.RunsAsRoot, slices.Contains(rootImages, name))
}

// NextRun says how the next start of the pod's container goes, scripted or not. starts counts its
// earlier starts, and startsOfImage those of them with its present image.
func (s PodScript) NextRun(pod *corev1.Pod, container string, starts, startsOfImage int) Run {
	script, byImage := s.resolve(pod, container)
	if byImage {
		starts = startsOfImage
	}
	var run Run
	if len(script.Runs) > 0 {
		run = script.Runs[min(starts, len(script.Runs)-1)]
	} else if spec, isInit := findContainer(pod, container); isInit && !machine.IsSidecar(spec) {
		run.After = initTakes
	}
	if run.Exit == nil && run.After > 0 && run.OOMKill == "" {
		run.Exit = new(int32)
	}
	return run
}

func (d withDefaults) Process(pod *corev1.Pod, container string, starts, startsOfImage int) machine.Process {
	s, p := d.script.For(pod, container), d.script.NextRun(pod, container, starts, startsOfImage).process()
	if t := ptr.Deref(s.OnTerm, OnTerm{}); !t.Ignore {
		p.OnTerm = &machine.Ending{After: t.After, Code: t.Exit, Message: t.Message}
	}
	p.PreStop, p.PostStart = s.PreStop.hook(), s.PostStart.hook()
	return p
}

func (r Run) process() machine.Process {
	waitFor := ptr.Deref(r.WaitFor, WaitFor{})
	p := machine.Process{
		StartError: r.StartError, Message: r.Message, Logs: r.Logs,
		WaitForAnnotation: waitFor.Annotation, WaitForContainer: waitFor.Container,
		ReadyAfter: r.ReadyAfter, StartedAfter: ptr.Deref(r.StartedAfter, r.ReadyAfter), UnhealthyAfter: r.UnhealthyAfter,
	}
	if r.OOMKill != "" {
		p.OOMAfter = &r.After
	}
	switch {
	case r.OOMKill == OOMMain:
		p.End = &machine.Ending{After: r.After, Code: 137}
	case r.Exit != nil:
		p.End = &machine.Ending{After: r.After, Code: *r.Exit}
	}
	return p
}

func (h *Hook) hook() *machine.Hook {
	if h == nil {
		return nil
	}
	return &machine.Hook{Takes: h.Takes, Code: h.Exit, Output: h.Output}
}

// findContainer returns the pod's container of that name, or nil.
func findContainer(pod *corev1.Pod, name string) (spec *corev1.Container, isInit bool) {
	for kind, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			if list[i].Name == name {
				return &list[i], kind == 0
			}
		}
	}
	return nil, false
}
