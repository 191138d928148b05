package incident

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
)

// A fact is one thing that a status says, which a scenario does or does not reproduce.
type fact struct {
	what, value string
	weight      int
}

// Weights rank plans: one that gets a state wrong is worse than one with a wrong count or text.
const (
	major = 100
	minor = 10
	// unchecked is the weight of a fact that no expectation asks for.
	unchecked = 1
)

const none = "none"

// factsOf leaves out what only the original cluster knows: times, addresses, IDs and the messages
// that quote them. A missing lastState is no fact either, since a kubelet forgets it at any time.
func factsOf(pod *corev1.Pod) []fact {
	facts := []fact{
		{"the phase", cmp.Or(string(pod.Status.Phase), none), major},
		{"the reason", cmp.Or(pod.Status.Reason, none), major},
		{"the message", quoted(pod.Status.Message), unchecked},
		{"the deletion", map[bool]string{true: "requested", false: none}[pod.DeletionTimestamp != nil], minor},
		{"the disruption", cmp.Or(disruption(pod), none), minor},
	}
	if c := podfacts.Condition(pod, corev1.PodReady); c.Status != "" {
		facts = append(facts, fact{"condition Ready", string(c.Status), minor})
	}
	if c := podfacts.Condition(pod, corev1.PodScheduled); c.Status == corev1.ConditionFalse {
		facts = append(facts, fact{"the reason for being unscheduled", cmp.Or(c.Reason, none), major},
			fact{"the scheduler's message", quoted(c.Message), unchecked})
	}
	for _, s := range podfacts.Containers(pod) {
		facts = append(facts, factsOfContainer(s)...)
	}
	for _, s := range pod.Status.EphemeralContainerStatuses {
		facts = append(facts, fact{"ephemeral container " + s.Name, describe(s.State), unchecked})
	}
	return facts
}

func factsOfContainer(s corev1.ContainerStatus) []fact {
	of := " of " + s.Name
	facts := []fact{{"the state" + of, describe(s.State), major}, {"the restart count" + of, fmt.Sprint(s.RestartCount), minor}}
	if s.State.Running != nil {
		facts = append(facts, fact{"the readiness" + of, strconv.FormatBool(s.Ready), minor})
	}
	if end := s.State.Terminated; end != nil && !vanished(end) {
		facts = append(facts, fact{"the termination message" + of, quoted(end.Message), unchecked})
	}
	if last := s.LastTerminationState.Terminated; last != nil {
		facts = append(facts, fact{"the last state" + of, describe(s.LastTerminationState), minor})
		if !vanished(last) {
			facts = append(facts, fact{"the last termination message" + of, quoted(last.Message), unchecked})
		}
	}
	return facts
}

func quoted(text string) string {
	if text == "" {
		return none
	}
	return strconv.Quote(text)
}

func describe(s corev1.ContainerState) string {
	switch {
	case s.Running != nil:
		return "running"
	case s.Waiting != nil:
		return fmt.Sprintf("waiting (%s)", s.Waiting.Reason)
	case s.Terminated != nil:
		return fmt.Sprintf("terminated (%s, %d)", s.Terminated.Reason, s.Terminated.ExitCode)
	default:
		return none
	}
}

// misses says in words which of the facts a pod does not show, and adds up their weights.
func misses(facts []fact, pod *corev1.Pod) (sentences []string, weight int) {
	shown := map[string]string{}
	for _, f := range factsOf(pod) {
		shown[f.what] = f.value
	}
	for _, f := range facts {
		if value := cmp.Or(shown[f.what], none); value != f.value {
			sentences = append(sentences, fmt.Sprintf("%s was %s, and the scenario gives %s", f.what, shortened(f.value), shortened(value)))
			weight += f.weight
		}
	}
	return sentences, weight
}

func shortened(text string) string {
	const most = 120
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return text
}
