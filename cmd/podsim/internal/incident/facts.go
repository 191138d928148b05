package incident

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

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
	if words := kubeletsWords(pod); words != pod.Status.Message {
		facts = append(facts, fact{"the message of the disruption", quoted(words), unchecked})
	}
	scheduled := podfacts.Condition(pod, corev1.PodScheduled)
	if scheduled.Status != "" {
		facts = append(facts, fact{"condition PodScheduled", string(scheduled.Status), minor})
	}
	if scheduled.Status == corev1.ConditionFalse {
		facts = append(facts, fact{"the reason for being unscheduled", cmp.Or(scheduled.Reason, none), major},
			fact{"what the scheduler found", quoted(strings.Join(schedulersReasons(scheduled.Message), ", ")), unchecked})
	}
	for _, s := range podfacts.Containers(pod) {
		facts = append(facts, factsOfContainer(s)...)
	}
	for _, s := range pod.Status.EphemeralContainerStatuses {
		facts = append(facts, fact{"the state of ephemeral container " + s.Name, describe(s.State), minor})
		facts = append(facts, causeOfWaiting(s)...)
	}
	return facts
}

func factsOfContainer(s corev1.ContainerStatus) []fact {
	of := " of " + s.Name
	facts := []fact{{"the state" + of, describe(s.State), major}, {"the restart count" + of, fmt.Sprint(s.RestartCount), minor}}
	facts = append(facts, causeOfWaiting(s)...)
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

var (
	// bareBackOff is all that kubelets before 1.32 say between two pulls.
	bareBackOff = regexp.MustCompile(`^(Back-off pulling image "[^"]*")?$`)
	// ownNames are the namespace and the pod's UID, which differ in a scenario.
	ownNames = regexp.MustCompile(` \(pod: .*\)$|\b[a-z0-9-]+/`)
)

// causeOfWaiting is a fact where several causes share one reason, and the message tells which it was.
func causeOfWaiting(s corev1.ContainerStatus) []fact {
	waiting := s.State.Waiting
	switch {
	case waiting == nil || bareBackOff.MatchString(waiting.Message):
		return nil
	case failsToPull(waiting):
		cause := cmp.Or(string(pullError(waiting.Message)), quoted(lastPart(waiting.Message)))
		return []fact{{"the pull error of " + s.Name, cause, unchecked}}
	case waiting.Reason == "CreateContainerConfigError" || waiting.Reason == "CreateContainerError":
		return []fact{{"the error of " + s.Name, quoted(ownNames.ReplaceAllString(waiting.Message, "")), unchecked}}
	default:
		return nil
	}
}

// lastPart is the innermost cause of an error that others have wrapped.
func lastPart(message string) string {
	parts := strings.Split(message, ": ")
	return strings.Join(parts[max(0, len(parts)-2):], ": ")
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
