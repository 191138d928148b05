package incident

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/scenarios"
)

// An Imported is a scenario that has passed on the memory backend.
type Imported struct {
	YAML []byte
	// Exact is the number of pods of which it misses nothing.
	Exact int
	// Misses has a sentence for each thing that it does not reproduce.
	Misses []string
}

// A part is one pod's share of the scenario.
type part struct {
	attempt
	incident *corev1.Pod
	misses   []string
	// firstStep is its first step's index.
	firstStep int
}

// Import makes one scenario, in which each pod in turn comes to its status. A pod that cannot be
// used is left out, with a word among the misses; it is an error if none can. With no release given, it
// takes the default, unless a pod has fields of a later one.
func Import(ctx context.Context, pods []*corev1.Pod, r release.Release) (*Imported, error) {
	if r == "" && slices.ContainsFunc(pods, hasRestartRules) {
		r = release.V135
	}
	var parts []*part
	var leftOut []string
	budget := restartBudget(pods)
	for _, pod := range pods {
		switch p, err := partFor(ctx, pod, budget, r); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			leftOut = append(leftOut, fmt.Sprintf("pod %q cannot be used: %v", fullName(pod), err))
		default:
			parts = append(parts, p)
		}
	}
	if len(parts) == 0 {
		return nil, errors.New(strings.Join(leftOut, "\n"))
	}
	// Pods that go on changing come last, so that as many as can be are still as they were at the end.
	slices.SortStableFunc(parts, func(x, y *part) int { return changeRate(x.incident) - changeRate(y.incident) })
	s, err := compose(parts)
	if err != nil {
		return nil, err
	}
	s.Kubernetes = r
	imported := &Imported{Misses: leftOut}
	for _, p := range parts {
		for _, miss := range p.misses {
			imported.Misses = append(imported.Misses, fmt.Sprintf("pod %q: %s", fullName(p.incident), miss))
		}
		if len(p.misses) == 0 {
			imported.Exact++
		}
	}
	if imported.YAML, err = render(s, parts); err != nil {
		return nil, err
	}
	return imported, check(ctx, imported.YAML)
}

func partFor(ctx context.Context, pod *corev1.Pod, budget int32, r release.Release) (*part, error) {
	if pod.Status.Phase == "" {
		return nil, errors.New("it has no status; give the output of kubectl get pod -o yaml, not a manifest")
	}
	best, err := reproduce(ctx, capRestarts(pod, budget), r)
	if err != nil {
		return nil, err
	}
	sentences, _ := misses(factsOf(pod), best.closest)
	return &part{attempt: best, incident: pod, misses: sentences}, nil
}

// restartBudget is the most restarts to replay of one container. Each pod's crashes go on while
// later pods have their turn, so the cost grows with the square of the number that crash.
func restartBudget(pods []*corev1.Pod) int32 {
	const least, most, inAll = 8, 200, 2000
	var crashing int32
	for _, pod := range pods {
		if changeRate(pod) == crashes {
			crashing++
		}
	}
	return min(max(inAll/max(1, crashing*crashing), least), most)
}

// capRestarts lowers restart counts to what a plan can replay.
func capRestarts(pod *corev1.Pod, budget int32) *corev1.Pod {
	restarted := slices.DeleteFunc(podfacts.Containers(pod), func(s corev1.ContainerStatus) bool { return s.RestartCount == 0 })
	oneLoop := len(restarted) == 1 && !podfacts.Ended(pod) && !byReboot(restarted[0].LastTerminationState.Terminated)
	if !oneLoop {
		budget = min(budget, mostListed)
	}
	pod = pod.DeepCopy()
	for _, list := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range list {
			list[i].RestartCount = min(max(list[i].RestartCount, 0), budget)
		}
	}
	return pod
}

// How much a pod goes on changing once it has its status.
const (
	rests = iota
	waits
	crashes
)

func changeRate(pod *corev1.Pod) int {
	switch statuses := podfacts.Containers(pod); {
	case podfacts.Ended(pod):
		return rests
	case slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool {
		return s.RestartCount > mostListed || s.State.Running == nil && s.LastTerminationState.Terminated != nil
	}):
		return crashes
	case pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil || lostItsNode(pod):
		return waits
	default:
		return rests
	}
}

func compose(parts []*part) (*scenarios.Scenario, error) {
	s := &scenarios.Scenario{
		Name: "imported-pods", Description: fmt.Sprintf("Each of %d pods in turn comes to the status that it had.", len(parts)),
	}
	places := make([]place, len(parts))
	if only := parts[0].incident; len(parts) == 1 {
		s.Name, s.Description = only.Name, fmt.Sprintf("Pod %s comes to the status that it had.", fullName(only))
	} else {
		places, s.Nodes = placesFor(parts)
	}
	for i, p := range parts {
		p.firstStep = len(s.Steps)
		if err := p.addTo(s, places[i]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// placesFor gives each pod a name of its own, and a node to itself if it troubles its node. nodes is
// zero if one will do, and then no pod is bound by hand.
func placesFor(parts []*part) (places []place, nodes int) {
	const podsPerNode = 100
	taken, sharing, shared := map[string]bool{}, 0, ""
	for _, p := range parts {
		at := place{name: p.incident.Name}
		for n := 2; taken[at.name]; n++ {
			at.name = fmt.Sprint(p.incident.Name, "-", n)
		}
		taken[at.name] = true
		switch {
		case p.troublesNode():
			nodes++
			at.node = runspec.NodeName(nodes)
		case p.closest.Spec.NodeName != "":
			if sharing%podsPerNode == 0 {
				nodes++
				shared = runspec.NodeName(nodes)
			}
			at.node, sharing = shared, sharing+1
		}
		places = append(places, at)
	}
	if nodes > 1 {
		return places, nodes
	}
	for i := range places {
		places[i].node = ""
	}
	return places, 0
}

// check runs the very text that the user gets.
func check(ctx context.Context, text []byte) error {
	const name = "imported.yaml"
	loaded, err := scenarios.Loader{FS: oneFile(name, text)}.Load(name)
	if err != nil {
		return fmt.Errorf("the scenario that was made does not load: %w", err)
	}
	if result := scenarios.Run(ctx, loaded[0], scenarios.RunOptions{}); result.Verdict != scenarios.Passed {
		return cmp.Or(ctx.Err(), fmt.Errorf("the scenario that was made fails at step %d: %s", result.Failure.Step, result.Failure.Summary))
	}
	return nil
}
