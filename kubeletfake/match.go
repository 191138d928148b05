package kubeletfake

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

// Matcher gives each pod its script. It is not safe for concurrent use.
type Matcher struct {
	scripts []PodScript
	seen    []int
	won     []bool
}

// NewMatcher returns a Matcher that has seen no pod yet.
func NewMatcher(scripts []PodScript) *Matcher {
	return &Matcher{scripts: scripts, seen: make([]int, len(scripts)), won: make([]bool, len(scripts))}
}

// Next returns the first script that matches the pod, or the zero script. Call it once for each
// pod, in order of creation: it counts pods for [Match.Nth].
func (m *Matcher) Next(pod *corev1.Pod) PodScript {
	var own, base *PodScript
	for i := range m.scripts {
		candidate := &m.scripts[i]
		if !candidate.Match.selects(pod) {
			continue
		}
		m.seen[i]++
		switch nth := candidate.Match.Nth; {
		case nth != 0 && nth != m.seen[i]:
		case candidate.Default:
			base = cmp.Or(base, candidate)
		case own == nil:
			own, m.won[i] = candidate, true
		}
	}
	chosen := *cmp.Or(own, base, &PodScript{})
	chosen.base = base
	return chosen
}

// Unmatched returns the indexes of the scripts that no pod got, defaults apart.
func (m *Matcher) Unmatched() []int {
	var unmatched []int
	for i, won := range m.won {
		if !won && !m.scripts[i].Default {
			unmatched = append(unmatched, i)
		}
	}
	return unmatched
}

func (m Match) selects(pod *corev1.Pod) bool {
	for key, want := range m.Labels {
		if got, ok := pod.Labels[key]; !ok || got != want {
			return false
		}
	}
	return m.Name == "" || script.GlobMatches(m.Name, pod.Name)
}

// For returns the script of the pod's container of that name, given its present image. Images wins
// over Containers; within each, an exact key wins, then the longest glob. Answers add up, in that
// order, and the default's come last.
func (s PodScript) For(pod *corev1.Pod, container string) ContainerScript {
	found, _ := s.resolve(pod, container)
	found.Answers = s.answers(pod, container)
	if s.base != nil && !s.Default {
		found.Answers = slices.Concat(found.Answers, s.base.answers(pod, container))
	}
	return found
}

func (s PodScript) answers(pod *corev1.Pod, container string) []Answer {
	spec, list := findContainer(pod, container)
	if spec == nil {
		return nil
	}
	ofImage, _ := lookUp(s.Images, spec.Image, true)
	ofName, _ := lookUp(s.Containers, container, list == mainList)
	return slices.Concat(ofImage.Answers, ofName.Answers)
}

// NextRun says how the next start of the pod's container goes, scripted or not. starts counts its
// earlier starts, and startsOfImage those of them with its present image.
func (s PodScript) NextRun(pod *corev1.Pod, container string, starts, startsOfImage int) Run {
	found, byImage := s.resolve(pod, container)
	if byImage {
		starts = startsOfImage
	}
	spec, list := findContainer(pod, container)
	return script.NextRun(found, starts, list == initList && !machine.IsSidecar(spec))
}

// ForVolume says how the mounting of a volume goes, if this script or its default has a key for it.
func (s PodScript) ForVolume(name string) (Setup, bool) {
	if key, found := script.BestKey(s.Volumes, name); found {
		return s.Volumes[key], true
	}
	if s.base == nil {
		return Setup{}, false
	}
	return s.base.ForVolume(name)
}

func (s PodScript) resolve(pod *corev1.Pod, container string) (found ContainerScript, byImage bool) {
	base := cmp.Or(s.base, &PodScript{})
	spec, list := findContainer(pod, container)
	if spec != nil {
		own, hasOwn := lookUp(s.Images, spec.Image, true)
		inherited, inherits := lookUp(base.Images, spec.Image, true)
		if hasOwn || inherits {
			return script.Inherit(own, inherited), true
		}
	}
	own, _ := lookUp(s.Containers, container, list == mainList)
	inherited, _ := lookUp(base.Containers, container, list == mainList)
	return script.Inherit(own, inherited), false
}

// containerList is one of the lists of containers in a pod's spec.
type containerList int

const (
	mainList containerList = iota
	initList
	ephemeralList
)

// findContainer returns the pod's container of that name, or nil.
func findContainer(pod *corev1.Pod, name string) (*corev1.Container, containerList) {
	for list, specs := range [][]corev1.Container{mainList: pod.Spec.Containers, initList: pod.Spec.InitContainers} {
		for i := range specs {
			if specs[i].Name == name {
				return &specs[i], containerList(list)
			}
		}
	}
	for i := range pod.Spec.EphemeralContainers {
		if spec := &pod.Spec.EphemeralContainers[i]; spec.Name == name {
			return (*corev1.Container)(&spec.EphemeralContainerCommon), ephemeralList
		}
	}
	return nil, mainList
}

func lookUp(scripts map[string]ContainerScript, name string, bareStar bool) (ContainerScript, bool) {
	if key, ok := script.BestKey(scripts, name); ok && (bareStar || key != "*") {
		return scripts[key], true
	}
	return ContainerScript{}, false
}
