package kubeletfake

import (
	"cmp"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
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
		script := &m.scripts[i]
		if !script.Match.selects(pod) {
			continue
		}
		m.seen[i]++
		switch nth := script.Match.Nth; {
		case nth != 0 && nth != m.seen[i]:
		case script.Default:
			base = cmp.Or(base, script)
		case own == nil:
			own, m.won[i] = script, true
		}
	}
	script := *cmp.Or(own, base, &PodScript{})
	script.base = base
	return script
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
	return m.Name == "" || globMatches(m.Name, pod.Name)
}

// For returns the script of the pod's container of that name, given its present image. Images wins
// over Containers; within each, an exact key wins, then the longest glob.
func (s PodScript) For(pod *corev1.Pod, container string) ContainerScript {
	script, _ := s.resolve(pod, container)
	return script
}

func (s PodScript) resolve(pod *corev1.Pod, container string) (script ContainerScript, byImage bool) {
	base := cmp.Or(s.base, &PodScript{})
	spec, isInit := findContainer(pod, container)
	if spec != nil {
		own, hasOwn := lookUp(s.Images, spec.Image, true)
		inherited, inherits := lookUp(base.Images, spec.Image, true)
		if hasOwn || inherits {
			return own.over(inherited), true
		}
	}
	own, _ := lookUp(s.Containers, container, !isInit)
	inherited, _ := lookUp(base.Containers, container, !isInit)
	return own.over(inherited), false
}

func lookUp(scripts map[string]ContainerScript, name string, bareStar bool) (ContainerScript, bool) {
	if key, ok := bestKey(scripts, name); ok && (bareStar || key != "*") {
		return scripts[key], true
	}
	return ContainerScript{}, false
}

// over fills the fields that s leaves out from base.
func (s ContainerScript) over(base ContainerScript) ContainerScript {
	if len(s.Runs) == 0 {
		s.Runs = base.Runs
	}
	s.Pull, s.OnTerm, s.RunsAsRoot = cmp.Or(s.Pull, base.Pull), cmp.Or(s.OnTerm, base.OnTerm), cmp.Or(s.RunsAsRoot, base.RunsAsRoot)
	s.PreStop, s.PostStart = cmp.Or(s.PreStop, base.PreStop), cmp.Or(s.PostStart, base.PostStart)
	return s
}

func bestKey(scripts map[string]ContainerScript, name string) (best string, found bool) {
	if _, ok := scripts[name]; ok {
		return name, true
	}
	for key := range scripts {
		better := !found || len(key) > len(best) || len(key) == len(best) && key < best
		if better && globMatches(key, name) {
			best, found = key, true
		}
	}
	return best, found
}

// slashless lets a star cross the slashes of an image name, which path.Match would stop at.
func slashless(s string) string { return strings.ReplaceAll(s, "/", "\x00") }

func globMatches(pattern, name string) bool {
	ok, err := path.Match(slashless(pattern), slashless(name))
	return ok && err == nil
}
